subdir('preload')
subdir('iolat')
subdir('package/systemd')

install_data('dev/iolat-delayed-disk', install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
install_data(
  'iolat/completion.bash',
  install_dir: get_option('datadir') / 'bash-completion/completions',
  rename: 'iolat',
)

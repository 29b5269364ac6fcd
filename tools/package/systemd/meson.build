# Each unit is whole in one file: its own part, and then what the three share.
foreach name : ['probe', 'trace', 'export']
  custom_target(
    input: [name + '.ini', 'common.ini'],
    output: 'iolat-' + name + '@.service',
    command: ['cat', '@INPUT@'],
    capture: true,
    install: true,
    install_dir: 'lib/systemd/system',
  )
endforeach
install_data('sysusers.conf', install_dir: 'lib/sysusers.d', rename: 'iolat.conf')

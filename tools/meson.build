if fs.exists('preload/meson.build')
  subdir('preload')
endif
subdir('iolat')

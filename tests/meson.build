cmocka = dependency('cmocka', required: false, disabler: true)
test_headers = include_directories('unit')

subdir('unit')
subdir('cli')
foreach folder : ['fuse', 'bench', 'unit/clock', 'unit/registry', 'unit/formats', 'fuzz']
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach

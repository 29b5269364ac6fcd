cmocka = dependency('cmocka', required: false, disabler: true)
test_headers = include_directories('unit')

subdir('bench')
subdir('fuse')
subdir('fuzz')
subdir('subjects')
subdir('unit')

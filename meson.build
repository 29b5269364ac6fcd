project(
  'iolat',
  'c',
  version: '0.2.0',
  meson_version: '>=1.0.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wformat=2',
  '-Wno-format-nonliteral',
  '-Wvla',
  language: 'c',
)
fs = import('fs')
threads = dependency('threads')
libm = cc.find_library('m')
public_headers = include_directories('include')

install_subdir('include/iolat', install_dir: get_option('includedir'))
subdir('lib')

# A project that uses iolat as a subproject wants the library, and none of the command's needs.
build_command = get_option('command').disable_auto_if(meson.is_subproject()).allowed()
if build_command
  subdir('tools')
endif
if not meson.is_subproject()
  subdir('docs')
  subdir('tests')
endif

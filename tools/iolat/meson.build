command_sources = files(
  'cli/options.c',
  'cli/output.c',
  'result/environment.c',
  'result/json_write.c',
  'result/result.c',
  'util/base.c',
  'util/file.c',
  'util/interrupt.c',
  'util/terminal.c',
  'util/units.c',
  'view/text.c',
)
command_args = ['-DIOLAT_VERSION="@0@"'.format(meson.project_version())]
command_deps = [
  iolat_static_dep,
  libm,
  dependency('jansson'),
  dependency('liburing', version: '>=2.3'),
  dependency('zlib'),
]

foreach folder : ['workload', 'clock', 'bench', 'live', 'formats']
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach

# Everything but main, so that unit tests can link it too.
command_dep = declare_dependency(
  link_whole: static_library(
    'command',
    command_sources,
    c_args: command_args,
    dependencies: command_deps,
  ),
  compile_args: command_args,
  include_directories: '.',
  dependencies: command_deps,
)

iolat = executable('iolat', 'main.c', dependencies: command_dep, install: true)

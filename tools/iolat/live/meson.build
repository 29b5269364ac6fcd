command_sources += files(
  'launch.c',
  'load.c',
  'preload.c',
  'screen.c',
  'watch.c',
  '../cmd/record.c',
  '../cmd/top.c',
  '../view/registry.c',
  '../view/top_lines.c',
  '../view/top_screen.c',
)

# The way from the command to the shim, so that an installed tree can be moved as a whole.
shim_from_bindir = []
foreach part : get_option('bindir').split('/')
  shim_from_bindir += '..'
endforeach
command_args += [
  '-DIOLAT_SHIM_FROM_BINDIR="@0@"'.format('/'.join(shim_from_bindir + [shim_dir])),
  '-DIOLAT_SHIM_DIR="@0@"'.format(get_option('prefix') / shim_dir),
]

command_sources += files(
  '../cmd/clock.c',
  '../util/cached_file.c',
  '../cli/cpu.c',
  '../view/clock.c',
  'cores.c',
  'examine.c',
  'machine.c',
  'steps.c',
  'verdict.c',
)

command_sources += files(
  '../cmd/bench.c',
  '../view/bench.c',
  'buckets.c',
  'overhead.c',
  'rounds.c',
  'variants.c',
)

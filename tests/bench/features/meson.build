executable(
  'features_ways',
  'ways.c',
  dependencies: [dependency('liburing', required: false, disabler: true), cc.find_library('rt')],
)

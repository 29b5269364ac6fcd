test(
  'merge',
  executable(
    'test_merge',
    'test_merge.c',
    include_directories: test_headers,
    dependencies: [build_command ? command_dep : disabler(), cmocka],
  ),
  protocol: 'tap',
  env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
  suite: 'command',
)

executable('feed_registry', 'feed_registry.c', dependencies: [iolat_static_dep, threads])

foreach name : ['bad_clocks', 'bench', 'live_reader']
  test(
    name,
    executable(
      f'test_@name@',
      f'test_@name@.c',
      include_directories: test_headers,
      dependencies: [build_command ? command_dep : disabler(), cmocka],
    ),
    protocol: 'tap',
    env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
    suite: 'command',
    timeout: 120,
  )
endforeach

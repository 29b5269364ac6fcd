foreach name : ['clock', 'hist', 'instr_time', 'layout', 'table']
  test(
    name,
    executable(f'test_@name@', f'test_@name@.c', dependencies: [iolat_static_dep, cmocka]),
    protocol: 'tap',
    env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
    suite: 'library',
  )
endforeach

if build_command
  test(
    'workload',
    executable('test_workload', 'test_workload.c', dependencies: [command_dep, cmocka]),
    protocol: 'tap',
    env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
    suite: 'command',
  )
endif

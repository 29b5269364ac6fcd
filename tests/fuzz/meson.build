# Built on request, by tests/fuzz/run.
if build_command and cc.get_id() == 'clang'
  executable(
    'fuzz_input',
    'fuzz_input.c',
    'mutate.c',
    include_directories: test_headers,
    dependencies: [command_dep, cmocka],
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endif

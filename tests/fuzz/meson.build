# Built on request, by tests/fuzz/run, with clang.
if build_command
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

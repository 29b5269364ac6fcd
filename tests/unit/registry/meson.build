sanitized = get_option('b_sanitize') != 'none'
tap = {'protocol': 'tap', 'env': {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, 'suite': 'library', 'timeout': 300}

foreach name : ['counts', 'files', 'processes', 'threads']
  test(
    f'registry_@name@',
    executable(
      f'test_@name@',
      f'test_@name@.c',
      c_args: sanitized ? '-DIOLAT_SANITIZED' : [],
      include_directories: test_headers,
      dependencies: [iolat_static_dep, cmocka],
    ),
    kwargs: tap,
  )
endforeach

tsan = '-fsanitize=thread'
if not sanitized and not meson.is_cross_build() and cc.links('int main(void) { return 0; }', args: tsan)
  test(
    'registry_threads_tsan',
    executable(
      'test_threads_tsan',
      ['test_threads.c', lib_sources],
      c_args: tsan,
      link_args: tsan,
      include_directories: [test_headers, public_headers],
      dependencies: [threads, cmocka],
    ),
    kwargs: tap,
  )
endif

# The programs that tests/cli and tests/peers run. Like users' programs, they take no sanitizer.
foreach name : ['engine', 'subject']
  executable(
    name,
    [f'../../subjects/@name@.c', name == 'engine' ? lib_sources : []],
    c_args: '-fno-sanitize=all',
    link_args: '-fno-sanitize=all',
    include_directories: public_headers,
    dependencies: [threads, cc.find_library('dl', required: false)],
  )
endforeach

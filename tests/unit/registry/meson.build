sanitized = get_option('b_sanitize') != 'none'
# Not TAP: cmocka 1.1 reports a skip there as "not ok", which Meson takes for a failure.
settings = {'suite': 'library', 'timeout': 300}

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
    kwargs: settings,
  )
endforeach

tsan = '-fsanitize=thread'
has_tsan = false
if not sanitized and not meson.is_cross_build()
  probe = cc.run('int main(void) { return 0; }', args: tsan, name: 'ThreadSanitizer')
  has_tsan = probe.compiled() and probe.returncode() == 0
endif
if has_tsan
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
    kwargs: settings,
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

# Programs that the end-to-end tests run. Like users' programs, these take no sanitizer.
foreach name : ['engine', 'subject', 'ways']
  executable(
    name,
    [f'@name@.c', name == 'engine' ? lib_sources : []],
    c_args: '-fno-sanitize=all',
    link_args: '-fno-sanitize=all',
    include_directories: public_headers,
    dependencies: [threads, cc.find_library('dl', required: false)],
  )
endforeach

executable('deny_io_uring', 'deny_io_uring.c')
executable('feed_registry', 'feed_registry.c', dependencies: iolat_static_dep)

liburing = dependency('liburing', required: false, disabler: true)
executable('bare_loop', 'bare_loop.c', dependencies: [liburing, iolat_static_dep])
executable('timed_loop', 'bare_loop.c', c_args: '-DTIMED', dependencies: [liburing, iolat_static_dep])

liburing = dependency('liburing', required: false, disabler: true)
executable('bare_loop', 'bare_loop.c', dependencies: liburing)

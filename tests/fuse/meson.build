fuse = dependency('fuse3', version: '>=3.12', required: false)
if fuse.found()
  executable(
    'slowfs',
    'slowfs.c',
    'faults.c',
    dependencies: [fuse, dependency('threads')],
  )
endif

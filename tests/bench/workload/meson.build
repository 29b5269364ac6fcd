liburing = dependency('liburing', required: false, disabler: true)
foreach name, flags : build_command ? {'bare': [], 'timed': ['-DTIMED'], 'distinct': ['-DDISTINCT']} : {}
  executable(f'@name@_loop', 'bare_loop.c', c_args: flags, dependencies: [liburing, command_dep])
endforeach

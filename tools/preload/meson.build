shim_dir = get_option('libdir') / 'iolat'
shim_map = meson.current_source_dir() / 'preload.map'
shim_sources = files(
  'calls.c',
  'descriptors.c',
  'devices.c',
  'direct.c',
  'foreign.c',
  'known.c',
  'libaio.c',
  'locking.c',
  'logbook.c',
  'mappings.c',
  'pending.c',
  'posix_aio.c',
  'postgres.c',
  'series.c',
  'shim.c',
  'stdio.c',
  'syscalls.c',
  'timing.c',
  'users.c',
)

# Before glibc 2.34, some of what it wraps is in these. A program may load them only later, and out
# of dlsym's sight, so the shim brings them along.
old_libraries = cc.has_function('forkpty') ? [] : ['-Wl,--push-state,--no-as-needed,-lrt,-lutil,--pop-state']

# It has a hidden copy of the library, so that it shares nothing with a program that links libiolat.
# It is loaded into programs that have no sanitizer runtime, so it never takes one.
shim = shared_library(
  'iolat-preload',
  shim_sources + lib_sources,
  include_directories: public_headers,
  dependencies: [threads, cc.find_library('dl', required: false)],
  gnu_symbol_visibility: 'hidden',
  c_args: ['-fno-sanitize=all', '-ftls-model=initial-exec', '-fno-plt', '-ffunction-sections'],
  link_args: ['-fno-sanitize=all', '-Wl,--version-script=' + shim_map, '-Wl,--gc-sections,-z,now'] + old_libraries,
  link_depends: shim_map,
  install: true,
  install_dir: shim_dir,
)

symbol_map = meson.current_source_dir() / 'iolat.map'
lib_sources = files(
  'clock.c',
  'encoding.c',
  'hist.c',
  'layout.c',
  'lines.c',
  'rows.c',
  'table.c',
  'twins.c',
  'version.c',
  'registry/handle.c',
  'registry/async.c',
  'registry/cell.c',
  'registry/file.c',
  'registry/flights.c',
  'registry/list.c',
  'registry/notes.c',
  'registry/process.c',
  'registry/reset.c',
  'registry/series.c',
  'registry/slot.c',
  'registry/snapshot.c',
  'registry/tally.c',
  'registry/writer.c',
)

libiolat = both_libraries(
  'iolat',
  lib_sources,
  include_directories: public_headers,
  dependencies: threads,
  gnu_symbol_visibility: 'hidden',
  c_args: ['-fno-plt', '-fno-semantic-interposition'],
  # nodelete: a thread that has recorded calls into the library as it ends, even after dlclose.
  link_args: ['-Wl,--version-script=' + symbol_map, '-Wl,-z,nodelete'],
  link_depends: symbol_map,
  # The first number is IOLAT_ABI.
  version: '1.0.0',
  install: true,
)

iolat_static_dep = declare_dependency(
  link_with: libiolat.get_static_lib(),
  include_directories: public_headers,
  dependencies: threads,
)
iolat_shared_dep = declare_dependency(
  link_with: libiolat.get_shared_lib(),
  include_directories: public_headers,
  dependencies: threads,
)
iolat_dep = get_option('default_library') == 'static' ? iolat_static_dep : iolat_shared_dep
meson.override_dependency('iolat', iolat_dep)

import('pkgconfig').generate(libiolat, description: 'Storage latency as histograms')

symbol_map = meson.current_source_dir() / 'iolat.map'
lib_sources = files('clock.c', 'hist.c', 'layout.c', 'rows.c', 'table.c', 'twins.c')

libiolat = both_libraries(
  'iolat',
  lib_sources,
  include_directories: public_headers,
  dependencies: threads,
  gnu_symbol_visibility: 'hidden',
  c_args: ['-fno-plt', '-fno-semantic-interposition'],
  link_args: '-Wl,--version-script=' + symbol_map,
  link_depends: symbol_map,
  version: meson.project_version(),
  soversion: 0,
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

executable(
  'registry_cost',
  'cost.c',
  include_directories: include_directories('../../../tools/iolat'),
  dependencies: [iolat_shared_dep, cc.find_library('dl', required: false)],
)
executable('registry_crowd', 'crowd.c', dependencies: iolat_static_dep)
shared_module('bare_shim', 'bare_shim.c', include_directories: public_headers)

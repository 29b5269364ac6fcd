# Plain -O2 whatever the build type, as an engine would be built.
foreach linkage, library : {'static': iolat_static_dep, 'shared': iolat_shared_dep}
  executable(
    f'library_@linkage@',
    'library.c',
    include_directories: include_directories('../../../tools/iolat'),
    dependencies: [library, libm],
    override_options: ['optimization=2'],
  )
endforeach

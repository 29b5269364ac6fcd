scdoc = find_program('scdoc', native: true, required: false)
pages = {'3': ['iolat', 'iolat-registry']}
if build_command
  pages += {
    '1': [
      'iolat',
      'iolat-bench',
      'iolat-clock',
      'iolat-compare',
      'iolat-delayed-disk',
      'iolat-record',
      'iolat-report',
      'iolat-sweep',
      'iolat-top',
      'iolat-trace',
      'iolat-wal',
    ],
  }
endif

foreach section, names : scdoc.found() ? pages : {}
  foreach name : names
    custom_target(
      input: f'man/@name@.@section@.scd',
      output: f'@name@.@section@',
      command: scdoc,
      feed: true,
      capture: true,
      install: true,
      install_dir: get_option('mandir') / f'man@section@',
    )
  endforeach
endforeach

foreach name : scdoc.found() and build_command ? ['read', 'write', 'mix'] : []
  install_symlink(
    f'iolat-@name@.1',
    pointing_to: 'iolat.1',
    install_dir: get_option('mandir') / 'man1',
  )
endforeach

if build_command
  install_data('result.schema.json', 'examples/prometheus-rules.yml', 'examples/grafana-dashboard.json')
  configure_file(
    input: 'pg_stat_io_histogram.sql.in',
    output: '@BASENAME@',
    configuration: {'BINDIR': get_option('prefix') / get_option('bindir')},
    install_dir: get_option('datadir') / 'iolat',
  )
endif

sanitized = get_option('b_sanitize') != 'none'
version = meson.project_version()
tap = {'protocol': 'tap', 'env': {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}}
suites = {
  'library': [
    'test_abi',
    'test_clock',
    'test_encoding',
    'test_hist',
    'test_instr_time',
    'test_layout',
    'test_table',
    'clock/test_live_reader',
    'registry/test_async',
    'registry/test_counts',
    'registry/test_files',
    'registry/test_killed',
    'registry/test_notes',
    'registry/test_processes',
    'registry/test_threads',
    'registry/test_visit',
  ],
  'command': build_command ? [
    'test_audit',
    'test_evidence',
    'test_verdict',
    'test_workload',
    'clock/test_bad_clocks',
    'clock/test_bench',
    'analyse/test_alerts',
    'analyse/test_compare',
    'analyse/test_live',
    'analyse/test_merge',
    'analyse/test_origins',
    'model/test_hist',
    'model/test_labels',
    'sweep/test_slo',
    'sweep/test_sweep',
    'workload/test_job',
    'workload/test_pacer',
    'workload/test_run',
    'workload/test_watchdog',
  ] : [],
}

foreach suite, paths : suites
  foreach path : paths
    name = path.underscorify()
    test(
      name,
      executable(
        name,
        [path + '.c', path.startswith('workload/') ? 'workload/stage.c' : []],
        c_args: [sanitized ? '-DIOLAT_SANITIZED' : [], f'-DPROJECT_VERSION="@version@"'],
        dependencies: [suite == 'command' ? command_dep : iolat_static_dep, cmocka],
      ),
      suite: suite,
      timeout: 300,
      # These can skip, and cmocka 1.1 reports a skip in TAP as a failure.
      kwargs: path.startswith('registry') ? {} : tap,
    )
  endforeach
endforeach

tsan = '-fsanitize=thread'
if not sanitized and not meson.is_cross_build()
  probe = cc.run('int main(void) { return 0; }', args: tsan, name: 'ThreadSanitizer')
  if probe.compiled() and probe.returncode() == 0
    test(
      'registry_test_threads_tsan',
      executable(
        'registry_test_threads_tsan',
        ['registry/test_threads.c', lib_sources],
        c_args: tsan,
        link_args: tsan,
        include_directories: public_headers,
        dependencies: [threads, cmocka],
      ),
      suite: 'library',
      timeout: 300,
    )
  endif
endif

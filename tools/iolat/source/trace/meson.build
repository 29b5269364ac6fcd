# The BPF programs are one object, built by clang and embedded as the bytes of a C initializer.
trace_option = get_option('trace').require(
  host_machine.cpu_family() == 'x86_64' and not meson.is_cross_build(),
  error_message: 'iolat trace is for x86-64',
)
bpf_clang = find_program('clang', required: trace_option)
trace_deps = [
  dependency('libbpf', version: '>=1.1', required: trace_option),
  dependency('libelf', required: trace_option),
]

if bpf_clang.found() and trace_deps[0].found() and trace_deps[1].found()
  multiarch = run_command(cc.cmd_array(), '-print-multiarch', check: false).stdout().strip()
  bpf_object = custom_target(
    input: 'bpf/trace.bpf.c',
    output: 'trace.bpf.o',
    depfile: 'trace.bpf.d',
    command: [
      bpf_clang, '-target', 'bpf', '-mcpu=v3', '-O2', '-g', '-ffreestanding', '-Wall',
      get_option('werror') ? ['-Werror'] : [],
      '-I' + meson.project_source_root() / 'include',
      '-idirafter', trace_deps[0].get_variable('includedir'),
      '-idirafter', '/usr/include' / multiarch,
      '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
    ],
  )
  # Nearly half of it is for debuggers and linkers, and of no use to libbpf.
  bpf_strip = find_program('llvm-strip', required: false)
  if bpf_strip.found() and not get_option('debug')
    bpf_object = custom_target(
      input: bpf_object,
      output: 'trace.bpf.stripped.o',
      command: [bpf_strip, '--strip-debug', '--remove-section=.rel.BTF.ext', '-o', '@OUTPUT@', '@INPUT@'],
    )
  endif
  command_sources += custom_target(input: bpf_object, output: 'trace.bpf.inc', command: as_initializer, capture: true)
  command_sources += files(
    'causes.c',
    'counts.c',
    'naming.c',
    'postgres.c',
    'probes.c',
    'subject.c',
    'testimony.c',
    'tracing.c',
  )
else
  command_sources += files('absent.c')
  trace_deps = []
endif

command_sources += files(
  '../cli/ranges.c',
  '../cli/selection.c',
  '../cmd/compare.c',
  '../cmd/report.c',
  '../result/change.c',
  '../result/comparison.c',
  '../result/merge.c',
  '../result/merge_sections.c',
  '../result/select.c',
  '../result/timeline.c',
  '../view/comparison.c',
  '../view/html.c',
  '../cli/flush.c',
  'documents.c',
  'fio_bins.c',
  'fio_options.c',
  'fio_read.c',
  'hdr.c',
  'input.c',
  'json_buckets.c',
  'json_read.c',
  'labels.c',
  'place.c',
  'prometheus.c',
  'rows.c',
)

# The page's style and scripts, each as the bytes of a C initializer.
page = '../view/page'
foreach output, inputs : {
  'page.css.inc': [page / 'page.css'],
  'page.js.inc': [page / 'words.js', page / 'plot.js', page / 'charts.js', page / 'page.js'],
}
  command_sources += custom_target(
    input: inputs,
    output: output,
    command: ['sh', '-c', 'od -An -v -tu1 "$@" | sed "s/[0-9][0-9]*/&,/g"', 'sh', '@INPUT@'],
    capture: true,
  )
endforeach

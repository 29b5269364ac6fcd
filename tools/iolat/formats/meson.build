command_sources += files(
  '../cli/selection.c',
  '../result/merge.c',
  '../result/merge_sections.c',
  '../result/select.c',
  '../result/timeline.c',
)

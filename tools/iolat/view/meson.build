# The page's style and scripts, each as the bytes of a C initializer.
page = 'page'
foreach output, inputs : {
  'page.css.inc': [page / 'page.css'],
  'page.js.inc': [page / 'words.js', page / 'plot.js', page / 'charts.js', page / 'sweep.js', page / 'page.js'],
}
  command_sources += custom_target(
    input: inputs,
    output: output,
    command: as_initializer,
    capture: true,
  )
endforeach

# The page's style and scripts, each as the bytes of a C initializer. The scripts run in this order.
scripts = []
foreach name : [
  'words', 'report', 'tables', 'terms', 'cursor', 'plot', 'figures', 'charts', 'time', 'heat',
  'causes', 'summary', 'operations', 'sweep', 'compare', 'page',
]
  scripts += 'page' / name + '.js'
endforeach

foreach output, inputs : {'page.css.inc': ['page' / 'page.css'], 'page.js.inc': scripts}
  command_sources += custom_target(
    input: inputs,
    output: output,
    command: as_initializer,
    capture: true,
  )
endforeach

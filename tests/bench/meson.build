foreach suite : ['workload', 'clock', 'library', 'registry', 'formats']
  if fs.exists(suite / 'meson.build')
    subdir(suite)
  endif
endforeach

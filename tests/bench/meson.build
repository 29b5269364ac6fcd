subdir('library')
subdir('registry')
subdir('workload')
subdir('trace')

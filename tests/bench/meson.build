subdir('library')
subdir('registry')
subdir('workload')

# Uses an installed iolat, or else builds the library alone from subprojects/iolat.wrap:
#
#   [wrap-git]
#   url = URL_OF_THE_REPOSITORY
#   revision = HEAD
project('engine', 'c', default_options: ['buildtype=release'])

executable('pread', '../pread.c', dependencies: dependency('iolat', fallback: 'iolat'))

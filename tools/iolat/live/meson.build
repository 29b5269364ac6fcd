command_sources += files('load.c', '../view/registry.c')

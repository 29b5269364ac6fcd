#include "live/load.h"

#include "util/terminal.h"

bool is_registry(const void *bytes, size_t size)
{
    (void)bytes, (void)size;
    return false;
}

bool is_registry_file(const char *path)
{
    (void)path;
    return false;
}

struct result *load_registry(const char *path, bool by_process)
{
    return load_registry_bytes(path, NULL, 0, by_process);
}

struct result *load_registry_bytes(const char *name, const void *bytes, size_t size,
                                   bool by_process)
{
    (void)bytes, (void)size, (void)by_process;
    fail(EXIT_REFUSED, "cannot read %s: registries cannot be read yet", name);
    return NULL;
}

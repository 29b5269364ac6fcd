/* pg_stat_io's labels for an unmodified PostgreSQL, from what it exports and its files' names. */
#include "shim.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

static const unsigned no_backend_type;
const unsigned *backend_type = &no_backend_type;
uint32_t *const *wait_event;
uint32_t extend_event;
static const char *(*describe_backend)(unsigned type);
static const bool *has_postmaster;

/* The numbers of wait events change with the version. Their class, PG_WAIT_IO, does not. */
static void find_extend_event(void)
{
    const uint32_t io_class = 0x0a000000;
    const char *(*name_of)(uint32_t) = dlsym(RTLD_DEFAULT, "pgstat_get_wait_event");
    for (uint32_t event = io_class; name_of && !extend_event && event < io_class + 256; event++)
        if (strcmp(name_of(event), "DataFileExtend") == 0)
            extend_event = event;
    if (extend_event)
        wait_event = dlsym(RTLD_DEFAULT, "my_wait_event_info"); /* from version 14 */
}

void detect_postgres(void)
{
    const unsigned *type = dlsym(RTLD_DEFAULT, "MyBackendType");
    has_postmaster = type ? dlsym(RTLD_DEFAULT, "IsPostmasterEnvironment") : NULL;
    void *describe = has_postmaster ? dlsym(RTLD_DEFAULT, "GetBackendTypeDesc") : NULL;
    if (describe) {
        describe_backend = (const char *(*)(unsigned))describe;
        backend_type = type;
        find_extend_event();
    }
    dlerror(); /* The program must not find a failure of ours there. */
}

/* Cuts the last part off a path, and returns it. */
static const char *pop_name(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash)
        return "";
    *slash = '\0';
    return slash + 1;
}

/* Not inlined, so that only PostgreSQL pays for the stack. */
__attribute__((noinline)) static enum kind kind_by_name(int fd)
{
    char link[32] = "/proc/self/fd/";
    char digits[DECIMAL_SIZE];
    stpcpy(link + strlen(link), decimal(digits, (unsigned)fd));

    char path[PATH_MAX];
    ssize_t length = readlink(link, path, sizeof path - 1);
    path[length < 0 ? 0 : length] = '\0';
    const char *name = pop_name(path);
    return kind_in_postgres(pop_name(path), name);
}

enum kind kind_of_file(int fd)
{
    return describe_backend ? kind_by_name(fd) : KIND_FILE;
}

static const char *backend_name(void)
{
    if (*backend_type)
        return describe_backend(*backend_type);
    return *has_postmaster ? "postmaster" : "standalone backend";
}

int add_series(enum kind kind, const char *io_type)
{
    if (!describe_backend)
        return iolat_registry_pg_series(registry, NULL, NULL, NULL, io_type);
    return iolat_registry_pg_series(registry, backend_name(), object_label(kind),
                                    context_label(kind), io_type);
}

/* pg_stat_io's labels for an unmodified PostgreSQL, from what it exports and its files' names. */
#include "shim.h"

#include <string.h>

/* The loader fills these in, or leaves them NULL. Looking them up could allocate. */
#define FROM_POSTGRES extern __attribute__((weak, visibility("default")))
FROM_POSTGRES unsigned MyBackendType;
FROM_POSTGRES bool IsPostmasterEnvironment;
FROM_POSTGRES uint32_t *my_wait_event_info; /* from version 14 */
FROM_POSTGRES const char *GetBackendTypeDesc(unsigned type);
FROM_POSTGRES const char *pgstat_get_wait_event(uint32_t event);

uint32_t *const *wait_event;
uint32_t extend_event;

static bool is_postgres(void)
{
    return &MyBackendType && &IsPostmasterEnvironment && GetBackendTypeDesc;
}

/* The numbers of wait events change with the version. Their class, PG_WAIT_IO, does not. */
void detect_postgres(void)
{
    const uint32_t io_class = 0x0a000000;
    if (!is_postgres() || !pgstat_get_wait_event)
        return;
    for (uint32_t event = io_class; !extend_event && event < io_class + 256; event++)
        if (strcmp(pgstat_get_wait_event(event), "DataFileExtend") == 0)
            extend_event = event;
    if (extend_event)
        wait_event = &my_wait_event_info;
}

const char *backend_name(void)
{
    if (!is_postgres())
        return NULL;
    if (MyBackendType)
        return GetBackendTypeDesc(MyBackendType);
    return IsPostmasterEnvironment ? "postmaster" : "standalone backend";
}

enum kind kind_by_path(const char *path)
{
    char folder[TELLING_NAME_SIZE] = "";
    const char *slash = strrchr(path, '/');
    if (!slash)
        return KIND_FILE;
    const char *start = memrchr(path, '/', (size_t)(slash - path));
    size_t length = start ? (size_t)(slash - start - 1) : 0;
    memcpy(folder, slash - length, length < sizeof folder ? length : sizeof folder - 1);
    return kind_in_postgres(folder, slash + 1);
}

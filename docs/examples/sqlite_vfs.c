/*
 * A SQLite VFS with latency histograms for the database, the journal and the WAL, as an extension.
 *
 *     cc -shared -fPIC sqlite_vfs.c $(pkg-config --cflags --libs iolat) -o sqlite_vfs.so
 *     export SQLITE_REGISTRY=/dev/shm/sqlite
 *     sqlite3 -cmd '.load ./sqlite_vfs' -cmd '.open test.db'
 *     iolat top /dev/shm/sqlite
 *
 * It wraps the default VFS and takes its place, so it covers the databases opened after it loads.
 */
#include <iolat/iolat.h>

#include <errno.h>
#include <sqlite3ext.h>
#include <stdlib.h>

SQLITE_EXTENSION_INIT1

static iolat_registry *registry;
static sqlite3_vfs *real_vfs;

/* The real VFS opens the file. Its table of methods is then swapped for this copy. */
struct timed_methods {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real;
    const char *path; /* SQLite keeps it until the file is closed */
    int reads;
    int writes;
    int syncs;
};

static const struct timed_methods *timed(sqlite3_file *file)
{
    return (const struct timed_methods *)file->pMethods;
}

static int timed_read(sqlite3_file *file, void *buffer, int size, sqlite3_int64 offset)
{
    iolat_op op = iolat_begin(registry, timed(file)->reads);
    int status = timed(file)->real->xRead(file, buffer, size, offset);
    /* Reading past the end is routine, and SQLite does not say how much there was. */
    iolat_end_at(op,
                 status == SQLITE_OK                 ? size
                 : status == SQLITE_IOERR_SHORT_READ ? 0
                                                     : -1,
                 offset, timed(file)->path);
    return status;
}

static int timed_write(sqlite3_file *file, const void *buffer, int size, sqlite3_int64 offset)
{
    iolat_op op = iolat_begin(registry, timed(file)->writes);
    int status = timed(file)->real->xWrite(file, buffer, size, offset);
    iolat_end_at(op, status == SQLITE_OK ? size : -1, offset, timed(file)->path);
    return status;
}

static int timed_sync(sqlite3_file *file, int flags)
{
    iolat_op op = iolat_begin(registry, timed(file)->syncs);
    int status = timed(file)->real->xSync(file, flags);
    iolat_end_at(op, status == SQLITE_OK ? 0 : -1, -1, timed(file)->path);
    return status;
}

static int series_for(int open_flags, const char *io_type)
{
    const char *object = "temporary";
    if (open_flags & SQLITE_OPEN_MAIN_DB)
        object = "database";
    else if (open_flags & SQLITE_OPEN_WAL)
        object = "wal";
    else if (open_flags & SQLITE_OPEN_MAIN_JOURNAL)
        object = "journal";
    iolat_label labels[] = {{"object", object}, {"io_type", io_type}};
    return iolat_registry_series(registry, labels, 2);
}

static int real_file_size(void)
{
    return (real_vfs->szOsFile + 7) / 8 * 8;
}

static int timed_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                      int *out_flags)
{
    (void)vfs;
    int status = real_vfs->xOpen(real_vfs, name, file, flags, out_flags);
    if (status != SQLITE_OK)
        return status;
    struct timed_methods *own = (struct timed_methods *)((char *)file + real_file_size());
    *own = (struct timed_methods){
        .methods = *file->pMethods,
        .real = file->pMethods,
        .path = name,
        .reads = series_for(flags, IOLAT_IO_READ),
        .writes = series_for(flags, IOLAT_IO_WRITE),
        .syncs = series_for(flags, IOLAT_IO_FSYNC),
    };
    own->methods.xRead = timed_read;
    own->methods.xWrite = timed_write;
    own->methods.xSync = timed_sync;
    file->pMethods = &own->methods;
    return SQLITE_OK;
}

/* SQLite derives this name from the file's. */
int sqlite3_sqlitevfs_init(sqlite3 *db, char **message, const sqlite3_api_routines *api);

int sqlite3_sqlitevfs_init(sqlite3 *db, char **message, const sqlite3_api_routines *api)
{
    static sqlite3_vfs vfs;
    const char *path = getenv("SQLITE_REGISTRY");
    SQLITE_EXTENSION_INIT2(api)
    (void)db;
    if (registry)
        return SQLITE_OK_LOAD_PERMANENTLY;

    /* Several processes can share one registry: only the first makes it. */
    registry = path ? iolat_registry_open(path, IOLAT_WRITE) : NULL;
    if (path && !registry)
        registry = iolat_registry_create(path, 0);
    if (!registry) {
        *message = sqlite3_mprintf("SQLITE_REGISTRY: %s",
                                   path ? iolat_registry_strerror(errno) : "it is not set");
        return SQLITE_ERROR;
    }

    real_vfs = sqlite3_vfs_find(NULL);
    vfs = *real_vfs;
    vfs.zName = "iolat";
    vfs.szOsFile = real_file_size() + (int)sizeof(struct timed_methods);
    vfs.xOpen = timed_open;
    int status = sqlite3_vfs_register(&vfs, true);
    return status == SQLITE_OK ? SQLITE_OK_LOAD_PERMANENTLY : status;
}

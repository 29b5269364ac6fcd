/*
 * Which files count, and pg_stat_io's labels for them. The shim and the BPF programs of iolat trace
 * both compile this, so it uses no libc and only bounded loops.
 */
#ifndef PRELOAD_FILES_H
#define PRELOAD_FILES_H

#include <stdbool.h>
#include <stdint.h>

#define FILES_INLINE static inline __attribute__((always_inline, unused))

/* What a descriptor is open on. Only PostgreSQL has the kinds after KIND_FILE. */
enum kind {
    KIND_UNKNOWN,
    KIND_IGNORED,
    KIND_FILE,
    KIND_RELATION,
    KIND_TEMP_RELATION,
    KIND_TEMP_FILE,
    KIND_WAL,
    KIND_WAL_INIT,
    KINDS
};

enum {
    TELLING_NAME_SIZE = 32 /* no more of a name is looked at */
};

/* The kernel's own files call themselves regular, but no storage is behind them. */
FILES_INLINE bool is_made_up(uint32_t magic)
{
    switch (magic) {
    case 0x9fa0:     /* proc */
    case 0x62656572: /* sysfs */
    case 0x27e0eb:   /* cgroup */
    case 0x63677270: /* cgroup2 */
    case 0x64626720: /* debugfs */
    case 0x74726163: /* tracefs */
    case 0x73636673: /* securityfs */
    case 0xf97cff8c: /* selinuxfs */
    case 0x19800202: /* mqueue */
    case 0x09041934: /* anonymous inodes, such as eventfd's */
    case 0x50494446: /* pidfs */
        return true;
    default:
        return false;
    }
}

FILES_INLINE bool is_digit(char letter)
{
    return (uint8_t)(letter - '0') < 10;
}

FILES_INLINE bool is_hex(char letter)
{
    return (uint8_t)(letter - '0') < 10 || (uint8_t)(letter - 'A') < 6;
}

FILES_INLINE bool starts_with(const char *text, const char *prefix, unsigned length)
{
    for (unsigned i = 0; i < length; i++)
        if (text[i] != prefix[i])
            return false;
    return true;
}

#define STARTS_WITH(text, prefix) starts_with(text, prefix, sizeof(prefix) - 1)

/* A segment, perhaps .partial; a backup's history has a number after the dot. */
FILES_INLINE bool is_segment(const char *name)
{
    for (int i = 0; i < 24; i++)
        if (!is_hex(name[i]))
            return false;
    return !name[24] || (name[24] == '.' && !is_hex(name[25]));
}

FILES_INLINE bool is_oid(const char *name)
{
    for (int i = 0; i <= 10; i++)
        if (!is_digit(name[i]))
            return i && !name[i];
    return false;
}

/* The directories that hold WAL and tablespaces can be links to anywhere, so names must do. */
FILES_INLINE enum kind kind_in_postgres(const char *folder, const char *name)
{
    if (STARTS_WITH(folder, "pgsql_tmp"))
        return KIND_TEMP_FILE;
    if (is_segment(name))
        return KIND_WAL;
    if (STARTS_WITH(name, "xlogtemp."))
        return KIND_WAL_INIT;
    /* base/DATABASE/, global/ or TABLESPACE/PG_VERSION/DATABASE/, then [tBACKEND_]FILENODE. */
    if (!STARTS_WITH(folder, "global\0") && !is_oid(folder))
        return KIND_FILE;
    if (name[0] == 't' && is_digit(name[1]))
        return KIND_TEMP_RELATION;
    return is_digit(name[0]) ? KIND_RELATION : KIND_FILE;
}

FILES_INLINE const char *object_label(enum kind kind)
{
    static const char *const objects[KINDS] = {
        [KIND_FILE] = "other",
        [KIND_RELATION] = "relation",
        [KIND_TEMP_RELATION] = "temp relation",
        [KIND_TEMP_FILE] = "temp file",
        [KIND_WAL] = "wal",
        [KIND_WAL_INIT] = "wal",
    };
    return objects[kind];
}

FILES_INLINE const char *context_label(enum kind kind)
{
    return kind == KIND_WAL ? "normal" : kind == KIND_WAL_INIT ? "init" : (const char *)0;
}

#endif

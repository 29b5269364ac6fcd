#include "source/trace/postgres.h"

#include "util/base.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_VERSION = 13,
    IO_EVENTS = 0x0a000000 /* PG_WAIT_IO */
};

#define AUTOVACUUM "autovacuum launcher", "autovacuum worker"
#define BEFORE_16                                                                           \
    AUTOVACUUM, "client backend", "background worker", "background writer", "checkpointer", \
        "startup", "walreceiver", "walsender", "walwriter", "archiver"
#define SINCE_17                                                                           \
    AUTOVACUUM, "background worker", "walsender", "slotsync worker", "standalone backend", \
        "archiver", "background writer", "checkpointer"
#define LAST_SINCE_17 "startup", "walreceiver", "walsummarizer", "walwriter", "logger"

/* The place of DataFileExtend among the I/O wait events, and the enum BackendType from 1 up. */
static const struct {
    uint32_t extend;
    const char *backends[20];
} versions[] = {
    {0, {BEFORE_16, "stats collector", "logger"}},
    {11, {BEFORE_16, "stats collector", "logger"}},
    {13, {BEFORE_16, "logger"}},
    {13,
     {"archiver", AUTOVACUUM, "client backend", "background worker", "background writer",
      "checkpointer", "logger", "standalone backend", "startup", "walreceiver", "walsender",
      "walwriter"}},
    {13, {"client backend", SINCE_17, LAST_SINCE_17}},
    {17, {"client backend", "dead-end client backend", SINCE_17, "io worker", LAST_SINCE_17}},
};

const char *postgres_backend(uint8_t version, uint8_t backend)
{
    if (backend >= BACKEND_POSTMASTER)
        return backend == BACKEND_POSTMASTER ? "postmaster" : "standalone backend";
    size_t place = (size_t)version - FIRST_VERSION;
    bool known = place < LENGTH(versions) && backend <= LENGTH(versions->backends);
    return known ? versions[place].backends[backend - 1] : NULL;
}

/* From what it prints for --version. */
static uint32_t version_in(int fd)
{
    static const char mark[] = "postgres (PostgreSQL) ";
    char block[64 * KIB];
    ssize_t size;
    for (off_t at = 0; (size = pread(fd, block, sizeof block - 1, at)) > 64; at += size - 64) {
        const char *found = memmem(block, (size_t)size - 8, mark, sizeof mark - 1);
        block[size] = '\0';
        if (found)
            return (uint32_t)strtoul(found + sizeof mark - 1, NULL, 10);
    }
    return 0;
}

/* The kernel's start_code is where the lowest segment of code is loaded. */
static int64_t start_of_code(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            return (int64_t)segment.p_vaddr;
    return 0;
}

/* From the start of the code; 0 if it is not exported. */
static int64_t offset_of(Elf *elf, const char *name)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
            if (same_text(elf_strptr(elf, header.sh_link, symbol.st_name), name))
                return (int64_t)symbol.st_value - start_of_code(elf);
    }
    return 0;
}

const char *postgres_examine(uint32_t pid, struct postgres *found)
{
    char *path = format("/proc/%u/exe", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const char *problem = fd < 0 ? strerror(errno) : NULL;
    free(path);
    if (problem)
        return problem;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    uint32_t version = version_in(fd);
    size_t place = (size_t)version - FIRST_VERSION;
    uint32_t extend = place < LENGTH(versions) ? versions[place].extend : 0;
    *found = (struct postgres){
        offset_of(elf, "MyBackendType"), offset_of(elf, "IsPostmasterEnvironment"),
        extend ? offset_of(elf, "my_wait_event_info") : 0, IO_EVENTS + extend, version};
    elf_end(elf);
    close(fd);
    return found->backend_type && found->has_postmaster && version >= FIRST_VERSION && version < 256
               ? NULL
               : "it is not version 13 or later";
}

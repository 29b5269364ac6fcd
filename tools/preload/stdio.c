/*
 * glibc's streams do not call read and write by name, but through tables of functions. The shim
 * puts itself in the slots that hold the two functions that it expects, and leaves all others.
 */
#include "timing.h"
#include "wrap.h"

#ifdef __GLIBC__

#include <link.h>
#include <stdio.h>
#include <sys/mman.h>

enum {
    TABLE_SLOTS = 21 /* struct _IO_jump_t, which is part of glibc's ABI */
};

#define FROM_GLIBC extern __attribute__((weak, visibility("default")))
FROM_GLIBC void *_IO_file_jumps[];
FROM_GLIBC void *_IO_wfile_jumps[];
FROM_GLIBC ssize_t _IO_file_read(FILE *stream, void *data, ssize_t count);
FROM_GLIBC ssize_t _IO_file_write(FILE *stream, const void *data, ssize_t count);

static ssize_t read_stream(FILE *stream, void *data, ssize_t count)
{
    RETURN_TIMED(ssize_t, IO_READ, stream->_fileno, AT_POSITION,
                 _IO_file_read(stream, data, count));
}

/* It goes on until all is written, and tells of an error by falling short. */
static ssize_t write_stream(FILE *stream, const void *data, ssize_t count)
{
    unsigned series = count > 0 ? series_on(stream->_fileno, IO_WRITE) : ELSEWHERE;
    if (series == ELSEWHERE) {
        expect_elsewhere(IO_WRITE, (size_t)count);
        return settle_elsewhere(IO_WRITE, (size_t)count, _IO_file_write(stream, data, count));
    }
    iolat_op op = begin_on(stream->_fileno, series);
    ssize_t written = _IO_file_write(stream, data, count);
    end_on(stream->_fileno, op, written < count ? -1 : written, AT_POSITION);
    return written;
}

/* The loader protects the whole pages of this segment, once it has filled them in. */
static int is_protected(struct dl_phdr_info *object, size_t size, void *page)
{
    uintptr_t page_mask = -(uintptr_t)sysconf(_SC_PAGESIZE);
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_GNU_RELRO && (uintptr_t)page >= (start & page_mask) &&
            (uintptr_t)page < ((start + part->p_memsz) & page_mask))
            return true;
    }
    return false;
}

/* The page that is being written to. Both tables usually lie in one. */
struct opening {
    char *page;
    bool was_protected;
};

static void close_page(struct opening *opening)
{
    if (opening->was_protected)
        mprotect(opening->page, (size_t)sysconf(_SC_PAGESIZE), PROT_READ);
    *opening = (struct opening){0};
}

static void replace(struct opening *opening, void **slot, void *function)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    char *page = (char *)slot - (uintptr_t)slot % page_size;
    if (page != opening->page) {
        close_page(opening);
        bool protects = dl_iterate_phdr(is_protected, page);
        if (protects && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0)
            return;
        *opening = (struct opening){page, protects};
    }
    IOLAT_STORE(*slot, function);
}

static void enter_table(struct opening *opening, void **table)
{
    for (size_t i = 0; table && i < TABLE_SLOTS; i++) {
        if (table[i] == (void *)_IO_file_read)
            replace(opening, &table[i], (void *)read_stream);
        else if (table[i] == (void *)_IO_file_write)
            replace(opening, &table[i], (void *)write_stream);
    }
}

/* Either may be NULL. One thread at a time, or one could protect the page again under another. */
static void enter_tables(void **first, void **second)
{
    static bool busy;
    int saved_errno = errno;
    if (_IO_file_read && _IO_file_write && start_recording() &&
        !__atomic_exchange_n(&busy, true, __ATOMIC_ACQUIRE)) {
        struct opening opening = {0};
        enter_table(&opening, first);
        enter_table(&opening, second);
        close_page(&opening);
        __atomic_store_n(&busy, false, __ATOMIC_RELEASE);
    }
    errno = saved_errno;
}

__attribute__((constructor)) static void enter_streams(void)
{
    enter_tables(_IO_file_jumps, _IO_wfile_jumps);
}

/* Its table has no name, but lies right after the stream. Unseen, its pipe would pass for a file.
 */
WRAP(FILE *, popen, (const char *command, const char *mode))
{
    FILE *stream = NEXT(popen)(command, mode);
    if (stream && !libc_is_foreign()) {
        forget(stream->_fileno);
        enter_tables(*(void ***)(stream + 1), NULL);
    }
    return stream;
}

#endif

#include "source/workload/cache.h"

#include "source/workload/buffer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* The cache holds folios of up to this size, and drops only those that a range covers whole. */
#define LARGEST_FOLIO (2 * MIB)

/* To others, mincore reports every page as resident. */
static bool may_see_residency(const struct target *target)
{
    struct stat info;
    return (fstat(target->fd, &info) == 0 && info.st_uid == geteuid()) ||
           access(target->path, W_OK) == 0;
}

static int64_t resident_bytes(int fd, int64_t start, int64_t end)
{
    unsigned char pages[16384];
    int64_t page = whole_pages(1);
    int64_t window = (int64_t)sizeof pages * page;
    int64_t resident = 0;
    for (start = whole_pages(start); start < end; start += window) {
        int64_t length = min64(window, end - start);
        void *map = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, start);
        if (map == MAP_FAILED)
            break;
        if (mincore(map, length, pages) == 0)
            for (int64_t i = 0; i * page < length; i++)
                resident += (pages[i] & 1) * page;
        munmap(map, length);
    }
    return resident;
}

double cache_evict(const struct target *target, int64_t start, int64_t end, bool by_page)
{
    double share = 0;
    /* Pages that are being read ahead or written back, or are in a journal, survive a first try. */
    for (int attempt = 0; attempt < 4; attempt++) {
        if (attempt)
            usleep(1000 << attempt);
        /* A job that loses a page while it waits for it has to read it again, in its timed call. */
        int64_t unit = by_page && !attempt ? whole_pages(1) : LARGEST_FOLIO;
        int64_t from = start / unit * unit;
        int64_t to = (end + unit - 1) / unit * unit;
        posix_fadvise(target->fd, from, to - from, POSIX_FADV_DONTNEED);
        if (target->storage.in_memory || !may_see_residency(target))
            break;
        share = (double)resident_bytes(target->fd, start, end) / (double)(end - start);
        if (share <= (by_page ? 0.01 : 0))
            break;
        fdatasync(target->fd);
    }
    return share;
}

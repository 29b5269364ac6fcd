/* The least that any shim could add to pread: it reads the counter twice, and keeps only a sum. */
#include "../../../tools/preload/wrap.h"

#include <iolat/clock.h>

static volatile int64_t ticks;

ssize_t timed_pread(int fd, void *data, size_t count, int64_t offset) __asm__("pread");
ssize_t timed_pread64(int fd, void *data, size_t count, int64_t offset) __asm__("pread64")
    __attribute__((alias("pread")));

ssize_t timed_pread(int fd, void *data, size_t count, int64_t offset)
{
    int64_t start = iolat_private_counter(false);
    ssize_t result = RAW_CALL(SYS_pread64, fd, data, count, offset, 0, 0, 0);
    ticks += iolat_private_counter(false) - start;
    return result;
}

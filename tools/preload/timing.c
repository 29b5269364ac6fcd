#include "timing.h"

#include <errno.h>
#include <fcntl.h>

/* After a call this slow, one more system call is not felt. */
#define WORTH_CHECKING_NS 100000

__attribute__((noinline)) static void record_with_path(struct iolat_private_writer *writer,
                                                       size_t series, int64_t ns, int64_t result,
                                                       int fd, int64_t offset)
{
    char buffer[PATH_SIZE];
    int saved_errno = errno;
    const char *path = path_of(fd, buffer);
    /* Linux appends, whatever offset it is given. */
    if (offset >= 0 && (unsigned)fd < KNOWN_DESCRIPTORS &&
        IOLAT_LOAD(known[fd][IO_WRITE]) == series + FIRST_SERIES && fcntl(fd, F_GETFL) & O_APPEND)
        offset = NO_OFFSET;
    if (offset == AT_POSITION && (offset = lseek(fd, 0, SEEK_CUR)) >= 0 && result > 0)
        offset -= result;
    errno = saved_errno;
    iolat_private_record_slowly(writer, series, ns, result, offset, path);
}

void record_on(struct iolat_private_writer *writer, size_t series, int64_t ns, int64_t result,
               int fd, int64_t offset)
{
    if (ns > WORTH_CHECKING_NS && was_replaced(fd))
        return;
    if ((result >= 0 || ns > WORTH_CHECKING_NS) && iolat_private_ranks(registry, series, ns))
        record_with_path(writer, series, ns, result, fd, offset);
    else
        iolat_private_record_slowly(writer, series, ns, result, offset, NULL);
}

struct copy begin_copy(int from, int to, bool is_counted)
{
    int fd = series_on(to, IO_COPY) == ELSEWHERE ? from : to;
    unsigned series = series_on(fd, IO_COPY);
    for (enum direction way = 0; is_counted && way < DIRECTIONS; way++)
        note_traffic(way, 1, LIKELY_MOST_BYTES);
    return (struct copy){series == ELSEWHERE ? (iolat_op){0} : begin_on(fd, series), fd,
                         is_counted};
}

long end_copy(struct copy copy, long result)
{
    end_on(copy.fd, copy.op, result, NO_OFFSET);
    for (enum direction way = 0; copy.is_counted && way < DIRECTIONS; way++)
        note_traffic(way, 0, (result < 0 ? 0 : result) - LIKELY_MOST_BYTES);
    return result;
}

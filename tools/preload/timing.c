#include "timing.h"

#include <errno.h>

/* After a call this slow, one more system call is not felt. */
#define WORTH_CHECKING_NS 100000

__attribute__((noinline)) static void record_with_path(struct iolat_private_writer *writer,
                                                       size_t series, int64_t ns, int64_t result,
                                                       int fd, int64_t offset)
{
    char buffer[PATH_SIZE];
    int saved_errno = errno;
    const char *path = path_of(fd, buffer);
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

struct copy begin_copy(int from, int to)
{
    int fd = series_on(to, IO_COPY) == ELSEWHERE ? from : to;
    unsigned series = series_on(fd, IO_COPY);
    return (struct copy){series == ELSEWHERE ? (iolat_op){0} : begin_on(fd, series), fd};
}

long end_copy(struct copy copy, long result, bool is_counted)
{
    end_on(copy.fd, copy.op, result, NO_OFFSET);
    if (is_counted) {
        note_elsewhere(IO_READ, result);
        note_elsewhere(IO_WRITE, result);
    }
    return result;
}

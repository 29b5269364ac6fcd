/*
 * Times a pread of each page of a file, and prints the histogram.
 *
 *     cc -O2 pread.c $(pkg-config --cflags --libs iolat)
 *     cc -O2 -static pread.c $(pkg-config --static --cflags --libs iolat)
 */
#include <iolat/iolat.h>

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: pread FILE");
    int fd = open(argv[1], O_RDONLY);
    iolat_hist *reads = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    if (fd < 0 || !reads)
        err(1, "%s", argv[1]);

    char page[8192];
    for (off_t offset = 0;; offset += (off_t)sizeof page) {
        iolat_time start = iolat_now();
        ssize_t length = pread(fd, page, sizeof page, offset);
        if (length <= 0)
            break;
        iolat_hist_record(reads, iolat_elapsed_ns(start));
    }

    char table[8192];
    int64_t p99_ns;
    iolat_format_table(table, sizeof table, reads, IOLAT_RANGES_LOG2, 0);
    printf("%s%" PRIu64 " reads\n", table, iolat_hist_count(reads));
    if (iolat_hist_percentile(reads, 99, &p99_ns) == 0)
        printf("p99 %" PRId64 " ns\n", p99_ns);
    iolat_hist_free(reads);
    return 0;
}

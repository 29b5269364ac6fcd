/*
 * `calls FILE BATCHES`: for each line on its input, prints the nanoseconds of a cached 4 KiB pread
 * and of getppid, as the medians of some batches.
 */
#include "../measure.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    BATCH = 1000,
    MOST_BATCHES = 1001
};

static double median_ns(int fd, bool reads, size_t batches)
{
    static char block[4096] __attribute__((aligned(4096)));
    double each_ns[MOST_BATCHES];
    for (size_t batch = 0; batch < batches; batch++) {
        double start_ns = now_ns();
        for (int i = 0; i < BATCH; i++)
            if (reads ? pread(fd, block, sizeof block, 0) != sizeof block
                      : syscall(SYS_getppid) < 0)
                abort();
        each_ns[batch] = (now_ns() - start_ns) / BATCH;
    }
    return median(each_ns, batches);
}

int main(int argc, char **argv)
{
    int fd = argc == 3 ? open(argv[1], O_RDONLY) : -1;
    size_t batches = fd < 0 ? 0 : strtoul(argv[2], NULL, 10);
    if (batches < 1 || batches > MOST_BATCHES)
        return 2;
    while (getchar() != EOF) {
        printf("%f ", median_ns(fd, true, batches));
        printf("%f\n", median_ns(fd, false, batches));
        fflush(stdout);
    }
    return 0;
}

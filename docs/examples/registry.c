/*
 * A storage engine in miniature, which anyone can watch with `iolat top`.
 *
 *     cc registry.c $(pkg-config --cflags --libs iolat) -o registry
 *     ./registry /dev/shm/example scratch.dat
 *     iolat report /dev/shm/example
 */
#include <iolat/iolat.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static void work(iolat_registry *registry, int fd)
{
    static char page[8192];
    int writes = iolat_registry_pg_series(registry, IOLAT_BACKEND_CLIENT, IOLAT_OBJECT_RELATION,
                                          IOLAT_CONTEXT_NORMAL, IOLAT_IO_WRITE);
    int reads = iolat_registry_pg_series(registry, IOLAT_BACKEND_CLIENT, IOLAT_OBJECT_RELATION,
                                         IOLAT_CONTEXT_NORMAL, IOLAT_IO_READ);
    for (int64_t block = 0; block < 100; block++) {
        /* In one call, */
        iolat_pwrite(registry, writes, fd, page, sizeof page, block * (int64_t)sizeof page);

        /* or around any call. */
        iolat_op op = iolat_begin(registry, reads);
        ssize_t n = read(fd, page, sizeof page);
        iolat_end(op, n);
    }
}

static void print_counts(const iolat_registry *registry)
{
    iolat_snapshot *snapshot = iolat_snapshot_take(registry, IOLAT_TOTALS);
    for (size_t i = 0; snapshot && i < snapshot->entry_count; i++) {
        const iolat_entry *entry = &snapshot->entries[i];
        printf("%s: %" PRIu64 " operations, %" PRIu64 " bytes\n",
               iolat_labels_get(entry->labels, "io_type"), iolat_hist_count(entry->hist),
               entry->bytes);
    }
    iolat_snapshot_free(snapshot);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s REGISTRY NEW_FILE\n", argv[0]);
        return 2;
    }
    iolat_registry *registry = iolat_registry_create(argv[1], 0);
    if (!registry) {
        fprintf(stderr, "%s: %s\n", argv[1], iolat_registry_strerror(errno));
        return 1;
    }
    int fd = open(argv[2], O_RDWR | O_CREAT | O_EXCL, 0600);
    if (fd < 0) {
        perror(argv[2]);
    } else {
        unlink(argv[2]);
        work(registry, fd);
        print_counts(registry);
    }
    iolat_registry_close(registry);
    return fd < 0;
}

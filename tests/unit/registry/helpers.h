/* What the registry's tests share. */
#ifndef TESTS_REGISTRY_HELPERS_H
#define TESTS_REGISTRY_HELPERS_H

#include "unit.h"

#include <iolat/iolat.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static inline iolat_registry *new_registry(size_t size)
{
    iolat_registry *registry = iolat_registry_create(NULL, size);
    assert_non_null(registry);
    return registry;
}

static inline int series_named(iolat_registry *registry, const char *io_type)
{
    return iolat_registry_series(registry, &(iolat_label){"io_type", io_type}, 1);
}

static inline iolat_snapshot *take(const iolat_registry *registry, iolat_split split)
{
    iolat_snapshot *snapshot = iolat_snapshot_take(registry, split);
    assert_non_null(snapshot);
    return snapshot;
}

/* The operations in a snapshot; of one pid, or with -1 of all. */
static inline uint64_t count_in(const iolat_snapshot *snapshot, int32_t pid)
{
    uint64_t count = 0;
    for (size_t i = 0; i < snapshot->entry_count; i++)
        if (pid < 0 || snapshot->entries[i].owner.pid == pid)
            count += iolat_hist_count(snapshot->entries[i].hist);
    return count;
}

static inline uint64_t count_now(const iolat_registry *registry, iolat_split split, int32_t pid)
{
    iolat_snapshot *snapshot = take(registry, split);
    uint64_t count = count_in(snapshot, pid);
    iolat_snapshot_free(snapshot);
    return count;
}

/* A snapshot's own figures, without what it points to. */
static inline iolat_snapshot figures_of(const iolat_registry *registry)
{
    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    iolat_snapshot figures = *snapshot;
    iolat_snapshot_free(snapshot);
    return figures;
}

/* Zeroed memory that forked children share. */
static inline void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(memory != MAP_FAILED);
    return memory;
}

static inline void need_robust_futexes(void)
{
    void *head;
    size_t size;
    if (syscall(SYS_get_robust_list, 0, &head, &size) != 0) {
        print_message("no robust futexes here, so threads get no counters of their own\n");
        skip();
    }
}

static inline void expect_success(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

#endif

#include "workload/buffer.h"

#include "workload/random.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CACHE_LINE_PAIR 128
#define HUGE_PAGE (2 * MIB)

int64_t whole_pages(int64_t bytes)
{
    int64_t page = sysconf(_SC_PAGESIZE);
    return (bytes + page - 1) / page * page;
}

void *own_cache_lines(size_t size)
{
    size = (size + CACHE_LINE_PAIR - 1) / CACHE_LINE_PAIR * CACHE_LINE_PAIR;
    return memset(must(aligned_alloc(CACHE_LINE_PAIR, size)), 0, size);
}

struct buffer buffer_new(int64_t size)
{
    struct buffer buffer = {.size = whole_pages(size)};
    int64_t alignment = buffer.size >= HUGE_PAGE ? HUGE_PAGE : whole_pages(1);
    void *memory = NULL;
    buffer.bytes = must(posix_memalign(&memory, alignment, buffer.size) ? NULL : memory);
    /* A large transfer from a huge page is one segment for the device, not hundreds. */
    if (alignment == HUGE_PAGE)
        madvise(buffer.bytes, buffer.size, MADV_HUGEPAGE);

    uint64_t state = (uint64_t)wall_clock_ns();
    state = random_next(&state) ^ (uintptr_t)memory;
    uint64_t *words = memory;
    for (int64_t i = 0; i < buffer.size / 8; i++)
        words[i] = random_next(&state);
    buffer.keys = state;
    return buffer;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    buffer->bytes = NULL;
}

typedef uint64_t line __attribute__((vector_size(64), may_alias));

static inline __attribute__((always_inline)) void xor_lines(char *pages, int64_t bytes,
                                                            uint64_t key)
{
#pragma GCC unroll 2
    for (line *next = (line *)pages; (char *)next < pages + bytes; next++)
        *next ^= key;
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static void xor_lines_avx2(char *pages, int64_t bytes, uint64_t key)
{
    xor_lines(pages, bytes, key);
}
#endif

void buffer_refresh(struct buffer *buffer, char *pages, int64_t bytes)
{
    uint64_t key = random_next(&buffer->keys);
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        xor_lines_avx2(pages, bytes, key);
        return;
    }
#endif
    xor_lines(pages, bytes, key);
}

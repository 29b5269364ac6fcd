#include "source/workload/buffer.h"

#include "source/workload/random.h"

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

int64_t buffer_block_bytes(int64_t block_size)
{
    /* A direct block is whole sectors, so each that follows another is aligned as the first was. */
    return block_size < whole_pages(1) ? (block_size + 255) / 256 * 256 : whole_pages(block_size);
}

void *own_cache_lines(size_t size)
{
    size = (size + CACHE_LINE_PAIR - 1) / CACHE_LINE_PAIR * CACHE_LINE_PAIR;
    return memset(must(aligned_alloc(CACHE_LINE_PAIR, size)), 0, size);
}

struct buffer buffer_new(int64_t size, int64_t transfer_bytes)
{
    struct buffer buffer = {.size = whole_pages(size)};
    /* A large transfer from a huge page is one segment for the device, not hundreds. */
    bool huge = transfer_bytes >= 64 * KIB || buffer.size >= HUGE_PAGE;
    int64_t unit = huge ? HUGE_PAGE : whole_pages(1);
    size_t reserved = (buffer.size + unit - 1) / unit * unit;
    /* From malloc, the buffers of runs in turn would stay resident, each in a place of its own. */
    buffer.mapped = reserved + unit;
    buffer.mapping =
        mmap(NULL, buffer.mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *start = must(buffer.mapping == MAP_FAILED ? NULL : buffer.mapping);
    void *memory = buffer.bytes = start + -(uintptr_t)start % unit;
    if (huge)
        madvise(memory, reserved, MADV_HUGEPAGE);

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
    if (buffer->bytes)
        munmap(buffer->mapping, buffer->mapped);
    buffer->bytes = NULL;
}

/*
 * gcc spills a vector that is wider than the target's own, so each width is its own function.
 * It goes backwards: the kernel copies forwards, so each starts on what the other left in the
 * cache.
 */
#define DEFINE_XOR(width, attributes)                                                       \
    attributes static void xor_##width(char *pages, int64_t bytes, uint64_t key)            \
    {                                                                                       \
        typedef uint64_t vector __attribute__((vector_size(width), may_alias));             \
        for (vector *end = (vector *)(pages + ((bytes + 255) & -256)); (char *)end > pages; \
             end -= 4) {                                                                    \
            end[-1] ^= key;                                                                 \
            end[-2] ^= key;                                                                 \
            end[-3] ^= key;                                                                 \
            end[-4] ^= key;                                                                 \
        }                                                                                   \
    }

DEFINE_XOR(16, )
#if defined(__x86_64__)
DEFINE_XOR(32, __attribute__((target("avx2"))))
DEFINE_XOR(64, __attribute__((target("avx512f"))))
#endif

void buffer_refresh(uint64_t *keys, char *block, int64_t bytes)
{
    void (*xor_pages)(char *, int64_t, uint64_t) = xor_16;
#if defined(__x86_64__)
    /* The CPUs that slow their clock for AVX-512 are the ones from before VBMI2. */
    if (__builtin_cpu_supports("avx512vbmi2"))
        xor_pages = xor_64;
    else if (__builtin_cpu_supports("avx2"))
        xor_pages = xor_32;
#endif
    /* The key was drawn a call early, so that no store waits for it. */
    uint64_t key = *keys;
    *keys = random_next(&(uint64_t){key});
    xor_pages(block, bytes, key);
}

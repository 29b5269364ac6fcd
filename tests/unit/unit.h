/* cmocka, and the seeded numbers of the property tests. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* A linear congruential generator, with its weak low bits mixed away. */
static inline uint64_t draw(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return *seed ^ *seed >> 32;
}

/* A latency under 2^bits ns, with every order of magnitude as likely as the next. */
static inline int64_t draw_latency(uint64_t *seed, unsigned bits)
{
    unsigned shift = 64 - bits + (unsigned)(draw(seed) % bits);
    return (int64_t)(draw(seed) >> shift);
}

#endif

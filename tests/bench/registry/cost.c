/*
 * What each way of timing adds to a cached 4 KiB pread. Run it under `iolat record`, whose registry
 * it shares. The methods take turns, in batches, and it prints each one's median gap to the untimed
 * batch of the same round, as JSON. `cost METHOD` instead runs one method until it is killed.
 * `cost threaded` first starts a thread, after which libc's calls take a longer way.
 */
#include "../measure.h"
#include "source/bench/proposal.h"

#include <iolat/iolat.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BLOCK = 4096,
    BATCH = 1000,
    ROUNDS = 41,
    MANY = 1000,
};

enum method {
    UNTIMED,
    PROPOSAL,
    PAIR,
    SHIM,
    OFF,
    LIMIT, /* two bare reads of the counter */
    PROPOSAL_MANY,
    PAIR_MANY,
    METHODS
};

static const char *const names[METHODS] = {"untimed", "proposal", "pair",          "shim",
                                           "off",     "limit",    "proposal_many", "pair_many"};

/* Both are called through a pointer, so that the shim is the only difference. */
static ssize_t (*libc_pread)(int, void *, size_t, off_t);
static ssize_t (*shim_pread)(int, void *, size_t, off_t);

static iolat_registry *registry;
static iolat_registry *switched_off;
static int series[MANY];
static volatile uint64_t buckets[MANY][PROPOSAL_BUCKETS];
static _Alignas(BLOCK) char block[BLOCK];
static int fd;

static inline __attribute__((always_inline)) double run_batch(enum method method)
{
    bool as_proposal = method == PROPOSAL || method == PROPOSAL_MANY;
    bool as_pair = method == PAIR || method == PAIR_MANY || method == OFF;
    int64_t unread = (int64_t)BATCH * BLOCK;
    int64_t began_ns = proposal_now_ns();
    for (size_t i = 0; i < BATCH; i++) {
        size_t which = method >= PROPOSAL_MANY ? i * 387 % MANY : 0;
        int64_t start_ns = as_proposal ? proposal_now_ns() : 0;
        iolat_op op = {0};
        if (method == LIMIT)
            start_ns = iolat_private_counter(false);
        if (as_pair)
            op = iolat_begin(method == OFF ? switched_off : registry, series[which]);
        ssize_t n = (method == SHIM ? shim_pread : libc_pread)(fd, block, BLOCK, 0);
        if (as_pair)
            iolat_end(op, n);
        if (method == LIMIT)
            buckets[0][0] = (uint64_t)(iolat_private_counter(false) - start_ns);
        if (as_proposal)
            buckets[which][proposal_bucket(proposal_now_ns() - start_ns)]++;
        unread -= n;
    }
    if (unread)
        abort();
    return (double)(proposal_now_ns() - began_ns) / BATCH;
}

#define RUNNER(method)                                         \
    __attribute__((noinline)) static double run_##method(void) \
    {                                                          \
        return run_batch(method);                              \
    }

RUNNER(UNTIMED)
RUNNER(PROPOSAL)
RUNNER(PAIR)
RUNNER(SHIM)
RUNNER(OFF)
RUNNER(LIMIT)
RUNNER(PROPOSAL_MANY)
RUNNER(PAIR_MANY)

static double (*const runners[METHODS])(void) = {run_UNTIMED,       run_PROPOSAL, run_PAIR,
                                                 run_SHIM,          run_OFF,      run_LIMIT,
                                                 run_PROPOSAL_MANY, run_PAIR_MANY};

static bool set_up(void)
{
    const char *path = getenv("IOLAT_REGISTRY");
    libc_pread = dlsym(dlopen("libc.so.6", RTLD_LAZY), "pread64");
    shim_pread = dlsym(RTLD_DEFAULT, "pread64");
    registry = path ? iolat_registry_open(path, IOLAT_WRITE) : NULL;
    switched_off = iolat_registry_create(NULL, IOLAT_REGISTRY_MIN_SIZE);
    fd = memfd_create("cached", 0);
    if (!registry || !switched_off || libc_pread == shim_pread || write(fd, block, BLOCK) != BLOCK)
        return false;
    iolat_registry_set_timing(switched_off, false);
    for (int i = 0; i < MANY; i++) {
        char name[16];
        sprintf(name, "%d", i);
        series[i] = iolat_registry_series(registry, &(iolat_label){"table", name}, 1);
    }
    return true;
}

_Static_assert(METHODS == 8, "each odd stride must visit every method");

static void compare(void)
{
    static double added[METHODS][ROUNDS];
    for (size_t warm_up = 0; warm_up < 4 * METHODS; warm_up++)
        runners[warm_up % METHODS]();
    for (size_t round = 0; round < ROUNDS; round++) {
        double ns[METHODS];
        for (size_t turn = 0; turn < METHODS; turn++) {
            size_t method = (round + turn * (1 + 2 * (round / METHODS))) % METHODS;
            ns[method] = runners[method]();
        }
        for (size_t method = 0; method < METHODS; method++)
            added[method][round] = ns[method] - (method ? ns[UNTIMED] : 0);
    }
    for (size_t method = 0; method < METHODS; method++) {
        printf("%s\"%s\": %.2f", method ? ", " : "{", names[method], median(added[method], ROUNDS));
    }
    puts("}");
}

static void *do_nothing(void *unused)
{
    return unused;
}

int main(int argc, char **argv)
{
    if (!set_up()) {
        fputs("run this under iolat record\n", stderr);
        return 1;
    }
    for (size_t method = 0; argc > 1 && method < METHODS; method++)
        while (strcmp(argv[1], names[method]) == 0)
            runners[method]();
    pthread_t thread;
    if (argc > 1 && (pthread_create(&thread, NULL, do_nothing, NULL) || pthread_join(thread, NULL)))
        return 1;
    compare();
    return 0;
}

/*
 * With PLUGIN, a plugin that links the library. Without, its host: `host FIRST SECOND REGISTRY
 * KEYS` takes so many thread keys, and has threads record through both plugins into one registry.
 * Each thread's first operations are in a signal handler, where it counts the calls of malloc.
 */
#include <iolat/iolat.h>

#ifdef PLUGIN

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

iolat_registry *create(const char *path)
{
    iolat_registry *registry = iolat_registry_create(path, 0);
    if (registry)
        iolat_registry_series(registry, &(iolat_label){"io_type", "read"}, 1);
    return registry;
}

void record(iolat_registry *registry)
{
    iolat_end(iolat_begin(registry, 0), 1);
}

uint64_t finish(iolat_registry *registry)
{
    iolat_snapshot *snapshot = iolat_snapshot_take(registry, IOLAT_TOTALS);
    uint64_t count = iolat_hist_count(snapshot->entries[0].hist);
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
    return count;
}

#else

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static iolat_registry *registry;
static void *plugins[2];
static void (*records[2])(iolat_registry *registry);
static pthread_barrier_t meeting;
static volatile sig_atomic_t in_handler;
static int allocations;
static pid_t last_tid;

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

void *malloc(size_t size)
{
    allocations += in_handler;
    return __libc_malloc(size);
}

void *calloc(size_t count,
             size_t size) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    allocations += in_handler;
    return __libc_calloc(count, size);
}

static void on_signal(int number)
{
    (void)number;
    in_handler = true;
    records[1](registry); // NOLINT(bugprone-signal-handler)
    records[0](registry); // NOLINT(bugprone-signal-handler)
    in_handler = false;
}

static void *work(void *waits)
{
    last_tid = gettid();
    raise(SIGUSR1);
    for (int i = 0; waits && i < 2; i++)
        pthread_barrier_wait(&meeting);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_key_t key;
    pthread_t thread;
    if (argc != 5)
        return 2;
    for (long i = strtol(argv[4], NULL, 10); i; i--)
        pthread_key_create(&key, NULL);
    for (int i = 0; i < 2; i++)
        records[i] = dlsym(plugins[i] = dlopen(argv[1 + i], RTLD_NOW), "record");
    registry = ((iolat_registry * (*)(const char *)) dlsym(plugins[0], "create"))(argv[3]);
    signal(SIGUSR1, on_signal);
    for (int i = 0; i < 200; i++) {
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
    }

    pthread_barrier_init(&meeting, NULL, 2);
    pthread_create(&thread, NULL, work, &meeting);
    pthread_barrier_wait(&meeting);
    dlclose(plugins[0]);
    pthread_barrier_wait(&meeting);
    pthread_join(thread, NULL);
    while (tgkill(getpid(), last_tid, 0) == 0) /* the kernel lets go of it a little later */
        usleep(1000);
    uint64_t count = ((uint64_t(*)(iolat_registry *))dlsym(plugins[1], "finish"))(registry);
    printf("%lu operations, %d allocations\n", (unsigned long)count, allocations);
    /* Nothing keeps it open now. */
    return !((iolat_registry * (*)(const char *)) dlsym(plugins[1], "create"))(argv[3]);
}

#endif

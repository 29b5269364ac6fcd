/* What this copy of the library knows of its process. A process can have several, in plugins. */
#include "format.h"

#include <sys/auxv.h>
#include <sys/syscall.h>

enum {
    MOST_HANDLES = 256,
    KEYS_WITHOUT_MALLOC = 32, /* glibc allocates when a thread first sets a later one */
};

static pthread_key_t thread_end;
static bool has_key;
static int setup_error;
static int32_t process_id;
uint64_t iolat_private_process_key;

/* The id is apart from the handle, which another thread may be closing. */
static struct {
    iolat_registry *registry;
    uint64_t id;
} handles[MOST_HANDLES];
static uint64_t handles_used;

static void on_thread_end(void *unused)
{
    (void)unused;
    iolat_private_drop_writers(true);
}

/* musl leaves a child its parent's list of robust mutexes, which leads into the parent's slots. */
#ifndef __GLIBC__
static __thread void **inherited_robust_list;
#endif

static void before_fork(void)
{
#ifndef __GLIBC__
    size_t size;
    if (!iolat_private_writers || syscall(SYS_get_robust_list, 0, &inherited_robust_list, &size))
        inherited_robust_list = NULL;
#endif
}

/* Pids repeat between namespaces, where the address of what exec put on the stack does not. */
static void note_process(void)
{
    IOLAT_STORE(process_id, getpid());
    IOLAT_STORE(iolat_private_process_key,
                (uint64_t)getauxval(AT_RANDOM) << 22 ^ (uint64_t)process_id);
}

static void in_forked_child(void)
{
    note_process();
#ifndef __GLIBC__
    if (inherited_robust_list)
        *inherited_robust_list = inherited_robust_list;
#endif
    iolat_private_renew_writers_in_child();
    for (size_t i = 0; i < handles_used; i++)
        if (handles[i].id)
            handles[i].registry->forked = iolat_clock_read(handles[i].registry->clock);
}

static void set_up(void)
{
    note_process();
    setup_error = pthread_atfork(before_fork, NULL, in_forked_child);
    IOLAT_STORE(has_key, pthread_key_create(&thread_end, on_thread_end) == 0);
}

int iolat_private_watch_threads(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return setup_error;
}

/* A plugin can be handed a handle, and first record in a signal handler. */
__attribute__((constructor)) static void on_load(void)
{
    iolat_private_watch_threads();
}

/* After dlclose, a thread that ends must not call into the plugin. libc drops the fork handlers. */
__attribute__((destructor)) static void on_unload(void)
{
    if (__atomic_exchange_n(&has_key, false, __ATOMIC_ACQ_REL))
        pthread_key_delete(thread_end);
}

bool iolat_private_watch_this_thread(void)
{
#ifdef __GLIBC__
    if (thread_end >= KEYS_WITHOUT_MALLOC)
        return false;
#endif
    return IOLAT_LOAD(has_key) && pthread_setspecific(thread_end, &thread_end) == 0;
}

int32_t iolat_private_pid(void)
{
    return IOLAT_LOAD(process_id);
}

void iolat_private_enlist(iolat_registry *registry)
{
    for (size_t i = 0; i < MOST_HANDLES; i++) {
        iolat_registry *none = NULL;
        if (SWAP_IF(handles[i].registry, none, registry)) {
            registry->listed = true;
            RELEASE(handles[i].id, IOLAT_LOAD(header_of(registry)->id));
            raise_to(&handles_used, i + 1);
            return;
        }
    }
}

void iolat_private_delist(iolat_registry *registry)
{
    for (size_t i = 0; registry->listed && i < ACQUIRE(handles_used); i++) {
        if (ACQUIRE(handles[i].registry) == registry) {
            RELEASE(handles[i].id, 0);
            RELEASE(handles[i].registry, NULL);
            registry->listed = false;
        }
    }
}

static bool is_open_on(const iolat_registry *registry, uint64_t id)
{
    return registry && !ACQUIRE(registry->closed) && IOLAT_LOAD(header_of(registry)->id) == id;
}

iolat_registry *iolat_private_enlisted(uint64_t id)
{
    /* These may be of a handle that another copy made. */
    for (const writer *self = iolat_private_writers; self; self = self->next)
        if (is_open_on(self->registry, id))
            return self->registry;
    for (size_t i = 0; i < ACQUIRE(handles_used); i++) {
        iolat_registry *found = ACQUIRE(handles[i].id) == id ? ACQUIRE(handles[i].registry) : NULL;
        if (is_open_on(found, id))
            return found;
    }
    return NULL;
}

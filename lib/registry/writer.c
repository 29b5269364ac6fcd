/* A thread's private state: from its first operation, through forks, to its end. */
#include "format.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif

#define KEPT_BYTES offsetof(writer, flights)
#define WIPED_BYTES (sizeof(writer) - KEPT_BYTES)

__thread writer *iolat_private_writers;

static pthread_key_t thread_end;
static int setup_error;
static size_t page_size;
static int32_t process_id; /* getpid would name a vfork child, which borrows its parent's thread */

/* A handler that records must not find the thread's list of writers half changed. */
static sigset_t block_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

/*
 * The kernel wipes the part from flights on in every kind of child. A child that fork's handlers
 * never ran in, as after a raw clone, is thus kept out of its parent's cells too.
 */
static writer *add_writer(iolat_registry *registry)
{
    char *pages = mmap(NULL, page_size + WIPED_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages + page_size, WIPED_BYTES, MADV_WIPEONFORK);
    writer *self = (writer *)(pages + page_size - KEPT_BYTES);
    self->registry = registry;
    self->clock = registry->clock;
    self->base = registry->base;
    self->chunk_limit = (uint32_t)((registry->size - sizeof(struct chunk)) / UNIT);
    self->may_claim = true;
    self->next = iolat_private_writers;
    iolat_private_writers = self;
    FETCH_ADD(registry->references, 1);
    pthread_setspecific(thread_end, self);
    return self;
}

static void free_writer(writer *self)
{
    iolat_registry *registry = self->registry;
    for (int kind = 0; kind < IOLAT_PRIVATE_FLIGHTS; kind++)
        iolat_private_show(self, kind, SIZE_MAX, (iolat_time){0});
    /* Unlocking follows pointers kept in the mutex. The kernel can do it without trusting them. */
    if (slot_of(self) && registry->access != IOLAT_WRITE_FOREVER)
        pthread_mutex_unlock(&slot_of(self)->lock.mutex);
    munmap((char *)self + KEPT_BYTES - page_size, page_size + WIPED_BYTES);
    iolat_private_unreference(registry);
}

static void drop_writers(bool all)
{
    sigset_t before = block_signals();
    for (writer **place = &iolat_private_writers; *place;) {
        writer *self = *place;
        if (all || ACQUIRE(self->registry->closed)) {
            *place = self->next;
            free_writer(self);
        } else {
            place = &self->next;
        }
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void iolat_private_drop_closed_writers(void)
{
    if (iolat_private_writers)
        drop_writers(false);
}

static void on_thread_end(void *unused)
{
    (void)unused;
    drop_writers(true);
}

/* musl leaves a child its parent's list of robust mutexes, which leads into the parent's slots. */
static __thread void **inherited_robust_list;

static void before_fork(void)
{
#ifndef __GLIBC__
    size_t size;
    if (!iolat_private_writers || syscall(SYS_get_robust_list, 0, &inherited_robust_list, &size))
        inherited_robust_list = NULL;
#endif
}

static void in_forked_child(void)
{
    IOLAT_STORE(process_id, getpid());
    if (inherited_robust_list)
        *inherited_robust_list = inherited_robust_list;
    for (writer *self = iolat_private_writers; self; self = self->next) {
        if (self->flights || self->oldest) /* Linux before 4.14 has not wiped it. */
            memset(&self->flights, 0, WIPED_BYTES);
        self->may_claim = true;
        self->forks++;
    }
}

static void set_up(void)
{
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    IOLAT_STORE(process_id, getpid());
    setup_error = pthread_key_create(&thread_end, on_thread_end);
    if (!setup_error)
        setup_error = pthread_atfork(before_fork, NULL, in_forked_child);
}

int iolat_private_watch_threads(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return setup_error;
}

static writer *find_writer(const iolat_registry *registry)
{
    writer *self = iolat_private_writers;
    while (self && self->registry != registry)
        self = self->next;
    return self;
}

static writer *first_writer(iolat_registry *registry)
{
    sigset_t before = block_signals();
    iolat_private_drop_closed_writers();
    writer *self = find_writer(registry);
    self = self ? self : add_writer(registry);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return self;
}

static void claim(writer *self, size_t series)
{
    iolat_private_set_busy(self, true);
    if (self->may_claim) {
        self->may_claim = false;
        struct slot *slot =
            iolat_private_claim_slot(self->registry, series, IOLAT_LOAD(process_id));
        self->flights = slot ? slot->flights : NULL;
    }
    if (self->flights && !self->links[series].due)
        iolat_private_link_cell(self, series);
    iolat_private_set_busy(self, false);
}

writer *iolat_private_prepare(iolat_registry *registry, size_t series)
{
    int saved_errno = errno;
    writer *self = find_writer(registry);
    self = self ? self : first_writer(registry);
    if (!self)
        FETCH_ADD(header_of(registry)->lost, 1);
    else if (!IOLAT_LOAD(self->busy) && !self->links[series].due && series_at(registry, series))
        claim(self, series);
    errno = saved_errno;
    return self;
}

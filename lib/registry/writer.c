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

#define KEPT_BYTES offsetof(writer, flight)
#define WIPED_BYTES (sizeof(writer) - KEPT_BYTES)

enum {
    IDLE = 0,
    UNKNOWN_THREAD = -1 /* it is never taken for gone */
};

__thread writer *iolat_private_writers IOLAT_PRIVATE_TLS;

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* A handler that records must not find the thread's list of writers half changed. */
static sigset_t block_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

static void wipe(writer *self)
{
    memset(&self->flight, 0,
           (size_t)((char *)&self->links[self->links_used] - (char *)&self->flight));
}

/*
 * The kernel wipes the part from flight on in every kind of child. A child that fork's handlers
 * never ran in, as after a raw clone, is thus kept out of its parent's cells too.
 */
static writer *map_writer(iolat_registry *registry)
{
    char *pages = mmap(NULL, page_size() + WIPED_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages + page_size(), WIPED_BYTES, MADV_WIPEONFORK);
    writer *self = (writer *)(pages + page_size() - KEPT_BYTES);
    self->registry = registry;
    self->clock = registry->clock;
    self->base = registry->base;
    self->chunk_limit = (uint32_t)((registry->size - sizeof(struct chunk)) / UNIT);
    self->tid = UNKNOWN_THREAD;
    self->sibling = ACQUIRE(registry->writers);
    while (!SWAP_IF(registry->writers, self->sibling, self)) {
    }
    return self;
}

void iolat_private_unmap_writers(iolat_registry *registry)
{
    for (writer *self = registry->writers, *next; self; self = next) {
        next = self->sibling;
        munmap((char *)self + KEPT_BYTES - page_size(), page_size() + WIPED_BYTES);
    }
}

static writer *take_idle_writer(iolat_registry *registry)
{
    for (writer *self = ACQUIRE(registry->writers); self; self = self->sibling) {
        int32_t tid = ACQUIRE(self->tid);
        if (tid == IDLE && SWAP_IF(self->tid, tid, UNKNOWN_THREAD)) {
            wipe(self);
            return self;
        }
    }
    return NULL;
}

void iolat_private_reap_writers(iolat_registry *registry)
{
    for (writer *self = ACQUIRE(registry->writers); self; self = self->sibling) {
        int32_t tid = ACQUIRE(self->tid);
        if (tid > 0 && syscall(SYS_tgkill, iolat_private_pid(), tid, 0) != 0 && errno == ESRCH &&
            SWAP_IF(self->tid, tid, IDLE))
            iolat_private_unreference(registry);
    }
}

static writer *add_writer(iolat_registry *registry)
{
    if (!iolat_private_watch_this_thread())
        iolat_private_reap_writers(registry);
    writer *self = take_idle_writer(registry);
    self = self ? self : map_writer(registry);
    if (!self)
        return NULL;
    FETCH_ADD(registry->references, 1);
    if (getpid() == iolat_private_pid())
        RELEASE(self->tid, (int32_t)syscall(SYS_gettid));
    self->may_claim = true;
    self->next = iolat_private_writers;
    iolat_private_writers = self;
    return self;
}

static void free_writer(writer *self)
{
    iolat_registry *registry = self->registry;
    struct slot *slot = slot_of(self);
    if (slot) {
        RELEASE(slot->flight.start_ticks, 0);
        RELEASE(slot->bequeathed, !ACQUIRE(registry->closed));
    }
    /* Unlocking follows pointers kept in the mutex. The kernel can do it without trusting them. */
    if (slot && registry->access != IOLAT_WRITE_FOREVER)
        pthread_mutex_unlock(&slot->lock.mutex);
    RELEASE(self->tid, IDLE);
    iolat_private_unreference(registry);
}

void iolat_private_drop_writers(bool all)
{
    if (!iolat_private_writers)
        return;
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

/* Linux before 4.14 has not wiped them. */
void iolat_private_renew_writers_in_child(void)
{
    for (writer *self = iolat_private_writers; self; self = self->next) {
        wipe(self);
        self->may_claim = true;
        self->tid = iolat_private_pid();
    }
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
    iolat_private_drop_writers(false);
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
        self->flight =
            (struct iolat_private_flight *)iolat_private_claim_slot(self->registry, series);
    }
    if (self->flight && !self->links[series].due) {
        if (series >= self->links_used)
            self->links_used = (uint16_t)(series + 1);
        iolat_private_link_cell(self, series);
    }
    iolat_private_set_busy(self, false);
}

/* After a reset, operations that were not among the slowest can be. */
static void notice_reset(writer *self)
{
    uint32_t resets = IOLAT_LOAD(self->registry->switches->resets);
    for (size_t i = 0; self->resets != resets && i < self->links_used; i++)
        IOLAT_STORE(self->links[i].window, 0);
    self->resets = resets;
}

writer *iolat_private_prepare(iolat_registry *registry, size_t series)
{
    int saved_errno = errno;
    writer *self = find_writer(registry);
    self = self ? self : first_writer(registry);
    if (!self) {
        FETCH_ADD(header_of(registry)->lost, 1);
    } else {
        notice_reset(self);
        if (!IOLAT_LOAD(self->busy) && !self->links[series].due && series_at(registry, series))
            claim(self, series);
    }
    errno = saved_errno;
    return self;
}

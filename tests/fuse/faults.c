#include "faults.h"

#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define UNTIL_RELEASED (-1)
#define MOST_SLOTS 64

struct faults {
    long long count;       /* operations that have arrived */
    long long delay_us;    /* what an operation takes... */
    long long slow_us;     /* ...but this... */
    long long slow_every;  /* ...for every Nth */
    long long stall_us;    /* added once, or UNTIL_RELEASED... */
    long long stall_after; /* ...when this many more have passed */
    long long error;       /* an errno... */
    long long error_after; /* ...when this many more have passed... */
    long long error_every; /* ...for every Nth */
    long long short_every;
    long long in_flight;
    long long most_in_flight;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct faults faults[OP_KINDS];
static long long held;            /* 1 while an operation waits for someone to set it to 0 */
static long long frozen;          /* while 1, every operation waits */
static long long asleep_after_us; /* of doing nothing, if not 0... */
static long long waking_us;       /* ...the next operation takes this much longer */
static long long last_busy_us;
static long long slots;          /* if not 0, how many operations are served at once */
static long long bytes_per_s;    /* if not 0, the cap */
static long long credit;         /* when this many more operations have passed... */
static long long spent_delay_us; /* ...each takes this long, if it is not 0 */
static long long refuse_direct;
static long long free_bytes = 4LL << 30;

static bool is_nth(long long count, long long every)
{
    return every > 0 && count % every == 0;
}

static bool counted_down(long long *remaining)
{
    if (*remaining <= 0)
        return true;
    --*remaining;
    return false;
}

/* Returns the time still to be added to the operation. Called with the lock held. */
static long long take_stall_us(struct faults *op)
{
    long long stall_us = op->stall_us;

    if (stall_us == 0 || !counted_down(&op->stall_after))
        return 0;
    op->stall_us = 0;
    if (stall_us != UNTIL_RELEASED)
        return stall_us;
    for (held = 1; held;)
        pthread_cond_wait(&changed, &lock);
    return 0;
}

/* Queues are kept as the times at which they come free, so a late thread costs no capacity. */
static long long queued_us(long long arrival_us, long long delay_us, size_t bytes)
{
    static long long slot_free_us[MOST_SLOTS];
    static double cap_free_us;
    long long start_us = arrival_us;

    if (bytes_per_s) {
        start_us = (long long)cap_free_us > start_us ? (long long)cap_free_us : start_us;
        cap_free_us = (start_us == arrival_us ? (double)arrival_us : cap_free_us) +
                      (double)bytes * 1e6 / (double)bytes_per_s;
    }
    if (slots) {
        long long *soonest = slot_free_us;
        for (long long i = 1; i < slots && i < MOST_SLOTS; i++)
            soonest = slot_free_us[i] < *soonest ? &slot_free_us[i] : soonest;
        start_us = *soonest > start_us ? *soonest : start_us;
        *soonest = start_us + delay_us;
    }
    return start_us - arrival_us;
}

static void sleep_from(struct timespec start, long long delay_us)
{
    long long ns = start.tv_nsec + delay_us * 1000;
    struct timespec end = {start.tv_sec + ns / 1000000000, ns % 1000000000};

    while (delay_us > 0 && clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR)
        ;
}

static long long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

struct outcome faults_apply(enum operation op, size_t bytes)
{
    struct faults *set = &faults[op];
    struct outcome outcome = {0};
    struct timespec start;

    clock_gettime(CLOCK_MONOTONIC, &start);
    pthread_mutex_lock(&lock);
    long long count = ++set->count;
    long long delay_us = is_nth(count, set->slow_every) ? set->slow_us : set->delay_us;
    if (set->error && counted_down(&set->error_after) && is_nth(count, set->error_every))
        outcome.error = (int)set->error;
    outcome.is_short = is_nth(count, set->short_every);
    if (++set->in_flight > set->most_in_flight)
        set->most_in_flight = set->in_flight;
    if (asleep_after_us && now_us() - last_busy_us > asleep_after_us)
        delay_us += waking_us;
    if (spent_delay_us && counted_down(&credit))
        delay_us = spent_delay_us;
    delay_us += queued_us(start.tv_sec * 1000000 + start.tv_nsec / 1000, delay_us, bytes);
    delay_us += take_stall_us(set);
    while (frozen)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);

    sleep_from(start, delay_us);
    pthread_mutex_lock(&lock);
    set->in_flight--;
    last_busy_us = now_us();
    pthread_mutex_unlock(&lock);
    return outcome;
}

static long long get(const long long *setting)
{
    pthread_mutex_lock(&lock);
    long long value = *setting;
    pthread_mutex_unlock(&lock);
    return value;
}

bool faults_shorten_transfers(void)
{
    return get(&faults[OP_READ].short_every) || get(&faults[OP_WRITE].short_every);
}

bool faults_refuse_direct(void)
{
    return get(&refuse_direct);
}

long long faults_free_bytes(void)
{
    return get(&free_bytes);
}

// clang-format off
#define PER_OPERATION(field)                      \
    {"read." #field, &faults[OP_READ].field},     \
    {"write." #field, &faults[OP_WRITE].field},   \
    {"fsync." #field, &faults[OP_FSYNC].field}
// clang-format on

static const struct {
    const char *name;
    long long *value;
} settings[] = {
    PER_OPERATION(count),
    PER_OPERATION(delay_us),
    PER_OPERATION(slow_us),
    PER_OPERATION(slow_every),
    PER_OPERATION(stall_us),
    PER_OPERATION(stall_after),
    PER_OPERATION(error),
    PER_OPERATION(error_after),
    PER_OPERATION(error_every),
    PER_OPERATION(short_every),
    PER_OPERATION(most_in_flight),
    {"held", &held},
    {"frozen", &frozen},
    {"asleep_after_us", &asleep_after_us},
    {"waking_us", &waking_us},
    {"refuse_direct", &refuse_direct},
    {"free_bytes", &free_bytes},
    {"slots", &slots},
    {"bytes_per_s", &bytes_per_s},
    {"credit", &credit},
    {"spent_delay_us", &spent_delay_us},
};

static long long *find_setting(const char *name)
{
    for (size_t i = 0; name && i < sizeof settings / sizeof *settings; i++)
        if (strcmp(settings[i].name, name) == 0)
            return settings[i].value;
    return NULL;
}

static void set(long long *setting, long long value)
{
    pthread_mutex_lock(&lock);
    *setting = value;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

void faults_serve(FILE *commands, FILE *answers)
{
    char line[128];

    while (fgets(line, sizeof line, commands)) {
        char *rest;
        long long *setting = find_setting(strtok_r(line, " \n", &rest));
        const char *value = strtok_r(NULL, " \n", &rest);

        if (setting && value)
            set(setting, strtoll(value, NULL, 10));
        if (setting)
            fprintf(answers, "%lld\n", get(setting));
        else
            fputs("unknown\n", answers);
        fflush(answers);
    }
}

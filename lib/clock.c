/* Choosing and calibrating the process's clock. */
#include <iolat/clock.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#define COUNTER_NAME "tsc"
#elif defined(__aarch64__)
#define COUNTER_NAME "cntvct"
#else
#define COUNTER_NAME "counter"
#endif

#define SCALE_ONE ((double)(INT64_C(1) << IOLAT_CLOCK_SHIFT))

iolat_clock iolat_private_clock;
static const char *chosen_reason;

struct choice {
    int64_t scale;
    const char *reason;
};

static int64_t kernel_ns(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t iolat_private_monotonic_ns(void)
{
    return kernel_ns(CLOCK_MONOTONIC);
}

static struct choice monotonic_because(const char *reason)
{
    return (struct choice){IOLAT_SCALE_MONOTONIC, reason};
}

/* Whether text is word, give or take letter case and surrounding white space. */
static bool is_word(const char *text, const char *word)
{
    const char *blanks = " \t\r\n";
    size_t length = strlen(word);
    text += strspn(text, blanks);
    return strncasecmp(text, word, length) == 0 && !text[length + strspn(text + length, blanks)];
}

#if defined(__x86_64__) || defined(__aarch64__)

/* One instant on both clocks. */
struct reading {
    int64_t ns;
    int64_t ticks;
    int64_t doubt_ticks; /* how far ticks can be from the moment of ns */
};

/* The reference is the raw clock, because NTP can slew CLOCK_MONOTONIC by percents for a while. */
static struct reading read_both_clocks(void)
{
    struct reading best = {.doubt_ticks = INT64_MAX};
    for (int attempt = 0; attempt < 8; attempt++) {
        int64_t before = iolat_private_counter(true);
        int64_t ns = kernel_ns(CLOCK_MONOTONIC_RAW);
        int64_t doubt = (iolat_private_counter(true) - before) / 2;
        if (doubt >= 0 && doubt < best.doubt_ticks)
            best = (struct reading){ns, before + doubt, doubt};
    }
    return best;
}

/* A counter may advance many ticks at a time, and two equal readings then hide that much doubt. */
static double counter_step(void)
{
    int64_t first = iolat_private_counter(true);
    int64_t next = first;
    for (int attempt = 0; attempt < 1000 && next == first; attempt++)
        next = iolat_private_counter(true);
    return next > first ? (double)(next - first) : 1;
}

/* Spins until the worst-case error is 40 ppm, which takes about 1 ms, or for 4 ms at most. */
static struct choice calibrate(const char *reason)
{
    enum {
        TICKS_PER_DOUBT = 1000000 / 40,
        LONGEST_NS = 4000000
    };
    double step = counter_step();
    struct reading first = read_both_clocks();
    double ns;
    double ticks;
    double doubt;
    do {
        struct reading last = read_both_clocks();
        ns = (double)(last.ns - first.ns);
        ticks = (double)(last.ticks - first.ticks);
        doubt = (double)first.doubt_ticks + (double)last.doubt_ticks + step;
    } while (ticks < doubt * TICKS_PER_DOUBT && ns < LONGEST_NS);

    if (ticks <= 0 || ns <= 0)
        return monotonic_because("the CPU's counter did not advance");
    return (struct choice){(int64_t)(ns / ticks * SCALE_ONE + 0.5), reason};
}

#endif

#if defined(__x86_64__)

/*
 * The name of the kernel's clock source, or "". By raw system calls: they are no cancellation
 * points, and a program that times its own read() does not see them.
 */
static void read_kernel_source(char *name, size_t size)
{
    long fd = syscall(SYS_openat, AT_FDCWD,
                      "/sys/devices/system/clocksource/clocksource0/current_clocksource",
                      O_RDONLY | O_CLOEXEC);
    memset(name, 0, size);
    if (fd >= 0) {
        syscall(SYS_read, fd, name, size - 1);
        syscall(SYS_close, fd);
    }
}

static bool tsc_is_invariant(void)
{
    unsigned eax;
    unsigned ebx;
    unsigned ecx;
    unsigned edx;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & 1U << 8);
}

static struct choice choose_counter(bool forced)
{
    char source[32];
    if (forced)
        return calibrate("IOLAT_CLOCK asks for it");
    read_kernel_source(source, sizeof source);
    if (!source[0])
        return monotonic_because("the kernel's clock source is hidden, so the TSC is unproven");
    if (!is_word(source, "tsc"))
        return monotonic_because("the kernel does not keep time with the TSC");
    if (!tsc_is_invariant())
        return monotonic_because("the CPU does not promise an invariant TSC");
    return calibrate("the TSC is invariant, and the kernel keeps time with it");
}

#elif defined(__aarch64__)

static struct choice choose_counter(bool forced)
{
    const char *reason = forced ? "IOLAT_CLOCK asks for it" : "every aarch64 CPU has this counter";
    uint64_t hz;
    __asm__("mrs %0, cntfrq_el0" : "=r"(hz));
    /* Firmware fills cntfrq_el0, and some boards leave it 0 or wrong: believe it within 0.1%. */
    struct choice choice = calibrate(reason);
    double claimed = hz ? 1e9 * SCALE_ONE / (double)hz : 0;
    if ((double)choice.scale > claimed * 0.999 && (double)choice.scale < claimed * 1.001)
        choice.scale = (int64_t)(claimed + 0.5);
    return choice;
}

#else

static struct choice choose_counter(bool forced)
{
    (void)forced;
    return monotonic_because("iolat knows no counter on this architecture");
}

#endif

static struct choice choose(void)
{
    const char *wanted = getenv("IOLAT_CLOCK");
    if (!wanted || is_word(wanted, "") || is_word(wanted, "auto"))
        return choose_counter(false);
    if (is_word(wanted, COUNTER_NAME))
        return choose_counter(true);
    if (is_word(wanted, "monotonic") || is_word(wanted, "clock_monotonic"))
        return monotonic_because("IOLAT_CLOCK asks for it");
    return monotonic_because("IOLAT_CLOCK is not one of auto, " COUNTER_NAME " and monotonic");
}

/*
 * Racing threads each make a choice, and the first to finish wins. Nobody waits, so a fork or a
 * signal in the middle of choosing cannot leave anyone stuck.
 */
static iolat_clock publish(struct choice choice)
{
    const char *no_reason = NULL;
    int64_t scale = IOLAT_SCALE_UNCHOSEN;
    __atomic_compare_exchange_n(&chosen_reason, &no_reason, choice.reason, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
    if (__atomic_compare_exchange_n(&iolat_private_clock.scale, &scale, choice.scale, false,
                                    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        scale = choice.scale;
    return (iolat_clock){scale};
}

iolat_clock iolat_clock_init(void)
{
    iolat_clock clock = {__atomic_load_n(&iolat_private_clock.scale, __ATOMIC_ACQUIRE)};
    if (IOLAT_UNLIKELY(clock.scale == IOLAT_SCALE_UNCHOSEN)) {
        int saved_errno = errno;
        clock = publish(choose());
        errno = saved_errno;
    }
    return clock;
}

int iolat_clock_adopt(iolat_clock clock)
{
    if (clock.scale <= 0 && clock.scale != IOLAT_SCALE_MONOTONIC)
        return -EINVAL;
    struct choice choice = {clock.scale, "another process chose it"};
    return publish(choice).scale == clock.scale ? 0 : -EBUSY;
}

iolat_time iolat_private_now(void)
{
    if (IOLAT_LIKELY(IOLAT_LOAD(iolat_private_clock.scale) == IOLAT_SCALE_MONOTONIC))
        return (iolat_time){kernel_ns(CLOCK_MONOTONIC)};
    return iolat_clock_read(iolat_clock_init());
}

const char *iolat_clock_name(iolat_clock clock)
{
    return clock.scale > 0 ? COUNTER_NAME : "monotonic";
}

double iolat_clock_hz(iolat_clock clock)
{
    return clock.scale > 0 ? 1e9 * SCALE_ONE / (double)clock.scale : 1e9;
}

const char *iolat_clock_reason(void)
{
    iolat_clock_init();
    return IOLAT_LOAD(chosen_reason);
}

iolat_time iolat_time_add_ns(iolat_time time, int64_t ns)
{
    iolat_clock clock = iolat_clock_init();
    iolat_private_int128 ticks = ns;
    if (clock.scale > 0) {
        /* Rounding up undoes the rounding down of the conversion back, so ns survives the trip. */
        ticks *= INT64_C(1) << IOLAT_CLOCK_SHIFT;
        ticks = ticks / clock.scale + (ticks % clock.scale > 0);
    }
    ticks += time.ticks;
    ticks = ticks > INT64_MAX ? INT64_MAX : ticks;
    return (iolat_time){ticks < INT64_MIN ? INT64_MIN : (int64_t)ticks};
}

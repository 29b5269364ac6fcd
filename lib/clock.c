/* Choosing and calibrating the process's clock. */
#include "lines.h"

#include <iolat/clock.h>

#include <errno.h>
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

#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/"

enum kernel_source {
    SOURCE_HIDDEN,
    SOURCE_TSC,
    SOURCE_SCALED_TSC, /* the hypervisor's clock, which is the TSC with a scale and an offset */
    SOURCE_OTHER
};

static bool note_source(void *source, char *name)
{
    bool is_scaled = is_word(name, "kvm-clock") || is_word(name, "hyperv_clocksource_tsc_page");
    *(enum kernel_source *)source = is_word(name, "tsc") ? SOURCE_TSC
                                    : is_scaled          ? SOURCE_SCALED_TSC
                                                         : SOURCE_OTHER;
    return false;
}

static bool note_tsc_offered(void *offered, char *names)
{
    for (char *name; (name = strsep(&names, " "));)
        *(bool *)offered |= is_word(name, "tsc");
    return false;
}

/*
 * The vDSO serves a hypervisor's clock with one scale and offset for every CPU, and so only while
 * the host vouches that their TSCs agree (PVCLOCK_TSC_STABLE_BIT; a valid Hyper-V reference page).
 * Otherwise it makes the system call, and takes as long as that.
 */
static bool cores_agree(void)
{
    int64_t least_ticks[2] = {INT64_MAX, INT64_MAX};
    struct timespec now;
    for (int attempt = 0; attempt < 32; attempt++) {
        int64_t before = iolat_private_counter(true);
        if (attempt % 2)
            syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
        else
            clock_gettime(CLOCK_MONOTONIC, &now);
        int64_t ticks = iolat_private_counter(true) - before;
        if (ticks < least_ticks[attempt % 2])
            least_ticks[attempt % 2] = ticks;
    }
    return least_ticks[0] < least_ticks[1] / 4 * 3;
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
    enum kernel_source source = SOURCE_HIDDEN;
    bool offered = false;
    if (forced)
        return calibrate("IOLAT_CLOCK asks for it");
    iolat_private_each_line(CLOCK_SOURCES "current_clocksource", note_source, &source);
    if (source == SOURCE_HIDDEN)
        return monotonic_because("the kernel's clock source is hidden, so the TSC is unproven");
    if (source == SOURCE_OTHER)
        return monotonic_because("the kernel does not keep time with the TSC");
    if (!tsc_is_invariant())
        return monotonic_because("the CPU does not promise an invariant TSC");
    if (source == SOURCE_TSC)
        return calibrate("the TSC is invariant, and the kernel keeps time with it");

    /* The kernel takes the TSC off this list once it has seen it drift, or differ between CPUs. */
    iolat_private_each_line(CLOCK_SOURCES "available_clocksource", note_tsc_offered, &offered);
    if (!offered)
        return monotonic_because("the kernel has marked the TSC unstable");
    if (!cores_agree())
        return monotonic_because("the hypervisor does not vouch that the cores' TSCs agree");
    return calibrate("the TSC is invariant, and the kernel and the hypervisor vouch for it");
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

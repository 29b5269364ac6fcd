/* Standing in for a function of libc. */
#ifndef PRELOAD_WRAP_H
#define PRELOAD_WRAP_H

#include <iolat/api.h>

#include <errno.h>
#include <sys/syscall.h>
#include <sys/types.h>

#ifdef __GLIBC__
typedef long plain_offset; /* off_t as it is without large-file support */
#else
typedef off_t plain_offset;
#endif

/* The next definition of a name, which is libc's or another preloaded library's. */
void *find_next(const char *name);

/*
 * Starts the definition of a wrapper, in which NEXT(name) is what it wraps. The assembler name
 * keeps libc's headers from renaming or inlining it. NEXT is looked up at load time, since dlsym is
 * not safe in a signal handler, or earlier if another library's constructor makes the call.
 */
// NOLINTBEGIN(bugprone-macro-parentheses): a list of parameters brings its own
#define WRAP(type, name, parameters)                                                   \
    __attribute__((visibility("default"))) type wrap_##name parameters __asm__(#name); \
    static __typeof__(wrap_##name) *next_##name;                                       \
    __attribute__((constructor(101), cold, noinline)) static void find_##name(void)    \
    {                                                                                  \
        IOLAT_STORE(next_##name, (__typeof__(wrap_##name) *)find_next(#name));         \
    }                                                                                  \
    type wrap_##name parameters

/* The same for another library's function. Only callers that ask for its version get this one. */
#define WRAP_VERSION(type, name, version, parameters)                        \
    __attribute__((visibility("default"))) type versioned_##name parameters; \
    __asm__(".symver versioned_" #name ", " #name "@" version);              \
    type versioned_##name parameters

/*
 * For the calls that an allocator makes as it starts, with its lock held. dlsym can allocate, so
 * until the constructor has run, they go straight to the kernel.
 */
#define NEXT_OR_RAW(name, arguments, ...)  \
    (IOLAT_LIKELY(IOLAT_LOAD(next_##name)) \
         ? next_##name arguments           \
         : (__typeof__(next_##name arguments))RAW_CALL(__VA_ARGS__, 0, 0, 0, 0, 0, 0))
// NOLINTEND(bugprone-macro-parentheses)

#define NEXT(name) \
    (IOLAT_LIKELY(IOLAT_LOAD(next_##name)) ? (void)0 : find_##name(), IOLAT_LOAD(next_##name))

#define RAW_CALL(number, a, b, c, d, e, f, ...) \
    raw_call(number,                            \
             (const long[]){(long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)})

/* As libc's syscall. */
IOLAT_PRIVATE long raw_call(long number, const long words[6])
{
    long result;
#if defined(__x86_64__)
    register long fourth __asm__("r10") = words[3];
    register long fifth __asm__("r8") = words[4];
    register long sixth __asm__("r9") = words[5];
    __asm__ __volatile__("syscall"
                         : "=a"(result)
                         : "a"(number), "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth),
                           "r"(fifth), "r"(sixth)
                         : "rcx", "r11", "memory");
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = words[0];
    register long x1 __asm__("x1") = words[1];
    register long x2 __asm__("x2") = words[2];
    register long x3 __asm__("x3") = words[3];
    register long x4 __asm__("x4") = words[4];
    register long x5 __asm__("x5") = words[5];
    __asm__ __volatile__("svc 0"
                         : "+r"(x0)
                         : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                         : "memory");
    result = x0;
#else
    long (*call)(long, ...) = (long (*)(long, ...))find_next("syscall");
    return call(number, words[0], words[1], words[2], words[3], words[4], words[5]);
#endif
    if (IOLAT_LIKELY((unsigned long)result < -4095UL))
        return result;
    errno = (int)-result;
    return -1;
}

#endif

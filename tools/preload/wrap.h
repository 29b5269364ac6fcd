/* Standing in for a function of libc. */
#ifndef PRELOAD_WRAP_H
#define PRELOAD_WRAP_H

#include <iolat/api.h>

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
    __attribute__((constructor, cold, noinline)) static void find_##name(void)         \
    {                                                                                  \
        IOLAT_STORE(next_##name, (__typeof__(wrap_##name) *)find_next(#name));         \
    }                                                                                  \
    type wrap_##name parameters
// NOLINTEND(bugprone-macro-parentheses)

#define NEXT(name) \
    (IOLAT_LIKELY(IOLAT_LOAD(next_##name)) ? (void)0 : find_##name(), IOLAT_LOAD(next_##name))

#endif

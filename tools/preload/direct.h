/*
 * Entering the kernel without going through libc. Every return after a system call is mispredicted,
 * so the frame that this saves is a quarter of the shim's cost.
 */
#ifndef PRELOAD_DIRECT_H
#define PRELOAD_DIRECT_H

#include <iolat/api.h>

#include <errno.h>
#include <sys/syscall.h>

#if defined(__x86_64__) && defined(__LP64__) && defined(__GLIBC__)
#if __GLIBC_PREREQ(2, 35)
#define HAS_DIRECT_CALLS
#endif
#endif

#ifdef HAS_DIRECT_CALLS

#include <dlfcn.h>
#include <sys/single_threaded.h>

#pragma weak __libc_single_threaded
#pragma weak _dl_find_object

/* No other library wraps these calls after the shim, and no thread has been cancelled. */
extern __attribute__((visibility("hidden"))) bool libc_adds_nothing;

/* With one thread, libc's read, write, pread and pwrite are the bare system call. */
IOLAT_PRIVATE bool can_call_directly(void)
{
    return IOLAT_LOAD(libc_adds_nothing) && __libc_single_threaded;
}

IOLAT_PRIVATE long call_directly(long number, int fd, const void *buffer, size_t count, long offset)
{
    register long fourth __asm__("r10") = offset;
    long result;
    __asm__ __volatile__("syscall"
                         : "=a"(result)
                         : "a"(number), "D"((long)fd), "S"(buffer), "d"(count), "r"(fourth)
                         : "rcx", "r11", "memory");
    if (IOLAT_LIKELY(result >= 0))
        return result;
    errno = (int)-result;
    return -1;
}

#define DIRECT_OR(through_libc, number, offset) \
    (can_call_directly() ? call_directly(number, fd, buffer, count, offset) : (through_libc))

#else

#define DIRECT_OR(through_libc, number, offset) (through_libc)

#endif

#endif

/* Linkage and access macros that the other headers share. Nothing here is for direct use. */
#ifndef IOLAT_API_H
#define IOLAT_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define IOLAT_API extern "C" __attribute__((visibility("default")))
#else
#define IOLAT_API extern __attribute__((visibility("default")))
#endif

/*
 * A function marked IOLAT_INLINE is inlined into C and C++ callers. The library also exports a
 * twin of the same name, for foreign-function interfaces.
 */
#ifndef IOLAT_INLINE
#define IOLAT_INLINE static inline __attribute__((always_inline, unused))
#endif

/* A helper of the inline functions: no twin, and no promise. */
#define IOLAT_PRIVATE static inline __attribute__((always_inline, unused))

#define IOLAT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define IOLAT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Plain moves that never tear, for a value with one writer and any number of readers. */
#define IOLAT_LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define IOLAT_STORE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELAXED)

__extension__ typedef __int128 iolat_private_int128;

#endif

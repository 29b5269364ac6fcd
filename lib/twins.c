/* The exported twin of every inline function: the same definitions, compiled once more. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define IOLAT_INLINE __attribute__((visibility("default")))
#include <iolat/iolat.h>

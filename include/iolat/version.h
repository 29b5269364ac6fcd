/*
 * Which libiolat a program is compiled with, and which one it runs with.
 *
 * The ABI is the exported functions, and the layout of every struct in these headers: inline code
 * compiles the private fields into its caller too. While IOLAT_ABI, the number in the soname, stays
 * the same, the ABI only gains functions, and fields at the end of iolat_snapshot.
 */
#ifndef IOLAT_VERSION_H
#define IOLAT_VERSION_H

#include <iolat/api.h>

#define IOLAT_VERSION_MAJOR 0
#define IOLAT_VERSION_MINOR 2
#define IOLAT_VERSION_PATCH 0
#define IOLAT_ABI 1

/* Versions as numbers that compare, also in #if. */
#define IOLAT_MAKE_VERSION(major, minor, patch) ((major)*10000 + (minor)*100 + (patch))
#define IOLAT_VERSION_NUMBER \
    IOLAT_MAKE_VERSION(IOLAT_VERSION_MAJOR, IOLAT_VERSION_MINOR, IOLAT_VERSION_PATCH)

/* The IOLAT_VERSION_NUMBER of the library that is loaded. */
IOLAT_API int iolat_version(void);

#endif

/* Sizes, times and counts, as people type and read them. */
#ifndef UTIL_UNITS_H
#define UTIL_UNITS_H

#include "util/base.h"

#include <stdio.h>

enum quantity {
    QUANTITY_SIZE,   /* bytes; units are powers of 1024 */
    QUANTITY_TIME,   /* nanoseconds; a bare number is seconds */
    QUANTITY_NUMBER, /* k and M are powers of 1000; a trailing % or /s is let through */
};

/* Returns NULL, or what is wrong with the text. */
const char *parse_quantity(const char *text, enum quantity quantity, long double *value);

/* A short string by value, so that several fit in one printf call. */
struct words {
    char text[48];
};

struct words size_words(int64_t bytes);             /* "4 KiB", "2300 B", "1.5 GiB" */
struct words number_words(double number);           /* "469", "12.3k", "1.02M" */
struct words megabyte_words(double bytes);          /* "0.41", "125": millions, with no unit */
struct words time_words(int64_t ns);                /* "370 ns", "24.1 us": ASCII, for results */
struct words time_words_for(FILE *out, int64_t ns); /* with µ where the locale has it */
struct words errno_words(int error);                /* "EIO" */
struct words date_words(int64_t unix_ns);           /* RFC 3339, in UTC, to the microsecond */

/* A time by the IOLAT_TEXT_* flags, for text that goes to no stream yet. */
struct words time_words_in(unsigned flags, int64_t ns);

/* Reads what date_words writes. 0 if it is no such date. */
int64_t date_ns(const char *text);

#endif

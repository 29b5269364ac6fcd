/* Names from a list. */
#ifndef UTIL_NAMES_H
#define UTIL_NAMES_H

#include "util/base.h"

/* The name in choices ("a|b|c") at an index, to free. */
char *choice_name(const char *choices, int index);

/* Of some names, the one that a mistyped word most likely means; NULL if none is close. */
const char *closest_name(const char *word, const char *const *names, size_t count);

#endif

/* A change during a run: a stretch of the timeline whose median is unlike that of the rest. */
#ifndef ANALYSE_SHIFT_H
#define ANALYSE_SHIFT_H

#include "model/result.h"

/* Adds the finding "change", if the series has one. */
bool find_shift(const struct result *result, const struct series *series,
                struct warnings *findings);

#endif

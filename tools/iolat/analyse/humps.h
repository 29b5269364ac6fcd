/* Two humps in a histogram: two kinds of operation, such as a cache's hits and its misses. */
#ifndef ANALYSE_HUMPS_H
#define ANALYSE_HUMPS_H

#include "model/series.h"

/* Adds the finding "two-humps", if the series has them. */
bool find_humps(const struct series *series, struct warnings *findings);

#endif

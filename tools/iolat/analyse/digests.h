/* Judging two series of which at least one has no histogram. docs/compare.md has the method. */
#ifndef ANALYSE_DIGESTS_H
#define ANALYSE_DIGESTS_H

#include "analyse/blind_spots.h"

/* A gate whose percent is NAN stands for the mean. A digest is NULL if it has no operations. */
struct judgement judge_digests(const struct digest *before, const struct digest *after,
                               struct gate gate);

#endif

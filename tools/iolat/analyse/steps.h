/* The runs that make up a sweep, or a measurement beside a neighbour, from their series. */
#ifndef ANALYSE_STEPS_H
#define ANALYSE_STEPS_H

#include "model/result.h"

/* A run's reads and writes together, each write with its sync, and by response time if paced. */
struct sweep_step {
    struct labels labels; /* that its series share */
    char *curve;          /* those but its part and what was swept, as words; NULL for none */
    double value;         /* of what was swept; 0 for none */
    const struct series *first;
    struct hist *hist;
    int types; /* of operation, in hist */
    double per_s;
    double bytes_per_s;
    double neighbour_bytes_per_s; /* 0 if it had none */
    bool fell_behind;             /* the rate that it was offered */
};

struct steps LIST(struct sweep_step);

/* Those that counted something, curve by curve. Each goes up by value, and ends with its parts. */
struct steps steps_of(const struct result *result);
void steps_clear(struct steps *steps);

/* Takes the series and the slowest operations of one out of a result. */
void steps_remove(struct result *result, struct labels step);

/* What the sweep of a series over rate did flat out at first; 0 if the result lacks that step. */
double steps_capacity_per_s(const struct result *result, struct labels of_series);

/* The series whose labels differ from this one's only by this value; NULL for none. */
const struct series *twin_of(const struct result *result, const struct series *series,
                             const char *name, const char *value);

/* Whether it times another series' operations once more, with or as their wait in a queue. */
bool is_echo(const struct result *result, const struct series *series);

/* Whether a write or a sync is only a part of the commit that has its other labels. */
bool is_part_of_commit(const struct result *result, const struct series *series);

bool is_neighbours(const struct result *result, const struct series *series);

/* Whether it did all but a sliver of what was offered. */
static inline bool keeps_up(double per_s, double offered_per_s)
{
    return per_s >= 0.97 * offered_per_s;
}

/* Two figures for a disk's capacity that are further apart than this are not of the same disk. */
#define CAPACITY_CHANGE 1.25

/* Adds a finding that says what a neighbour did, and what that did to the run beside it. */
void find_neighbour(const struct result *result, struct warnings *findings);

#endif

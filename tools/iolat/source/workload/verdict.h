/*
 * Whether 99% of a steady stream of commits would take less than a threshold.
 *
 * A run that commits back to back asks nothing of a disk while it is frozen, so a freeze is one
 * slow sample among thousands. A database's commits would have kept coming. So beside the slow
 * commits, this counts the time in which one that arrived would have waited past the threshold.
 * docs/wal.md has the method.
 */
#ifndef SOURCE_WORKLOAD_VERDICT_H
#define SOURCE_WORKLOAD_VERDICT_H

#include "source/workload/pauses.h"

/* What is known of a run's commits. */
struct commits {
    const iolat_hist *service;
    const iolat_hist *response; /* NULL unless it was paced */
    double rate;
    int64_t jobs;     /* 0 is as 1 */
    int64_t overdue;  /* due for longer than the threshold, and not started */
    int64_t stuck_ns; /* in which the disk held up something that is in no histogram */
    struct pause_totals paused;
    int64_t elapsed_ns;
    int64_t planned_ns; /* 0 if it had no set length */
    bool extended;      /* it went on past that, because an earlier look could not decide */
};

struct commit_verdict {
    enum decision decision;
    uint64_t count;
    uint64_t slow;
    int64_t max_ns;
    int64_t stalled_ns; /* in which a commit that arrived would have waited past the threshold */
    int64_t paused_ns;
    int64_t elapsed_ns;
    double share;  /* of a steady stream that would be slow */
    bool hopeless; /* so many are slow that it is safe to stop, however often this is asked */
};

/* The chance of a wrong answer that a look accepts, and the normal deviate that goes with it. */
struct doubt {
    double chance;
    double deviate;
};

/* Each further look is another chance to be wrong, so it takes a smaller one. */
static inline struct doubt doubt_of(bool is_further)
{
    return is_further ? (struct doubt){0.01, 2.326} : (struct doubt){0.05, 1.645};
}

/* The slow operations of a histogram, and by how much they passed the threshold. */
struct excess {
    uint64_t slow;
    double sum_ns;
    double squares;
};

struct excess excess_of(const iolat_hist *hist, int64_t threshold_ns);

/* Whether this many slow ones, of independent operations, prove on which side of a share it is. */
bool surely_over(double slow, double count, double share, double doubt);
bool surely_under(double slow, double count, double share, double doubt);

/* A shorter stall can be a hiccup of the machine, and alone it fails nothing. */
#define FREEZE_NS (100 * MS)

struct commit_verdict verdict_of(const struct commits *commits, int64_t threshold_ns);

/* For a few commits, each after a rest. Two slow ones fail, or one freeze. A hiccup asks for more.
 */
struct commit_verdict verdict_of_rested(const struct commits *commits, int64_t threshold_ns);

enum {
    MOST_RESTED_COMMITS = 8
};

/* The longest that a run goes on for want of evidence. */
#define LONGEST_TRIAL_NS (60 * SECOND)

/* Whether iolat was paused for so long that not even the longest run could pass. */
bool verdict_is_spoilt(const struct commit_verdict *verdict);

#endif

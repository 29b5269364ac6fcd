/*
 * Whether a run's operations went where its options say, going by the layers below it.
 *
 * Each witness gives the most operations that can have reached a device, and the lowest figure
 * holds. So other I/O on the device can hide a lack, but never invent one.
 */
#ifndef SOURCE_WORKLOAD_EVIDENCE_H
#define SOURCE_WORKLOAD_EVIDENCE_H

#include "source/workload/storage.h"
#include "source/workload/workload.h"

/* What the kernel has counted, up to a moment or between two. */
struct counters {
    int64_t read_bytes; /* that this process had a device read; -1 if unknown */
    bool has_serving;
    bool has_keeping;
    struct disk_counts serving;
    struct disk_counts keeping;
};

struct counters counters_read(const struct storage *storage);
struct counters counters_since(const struct storage *storage, const struct counters *before);

/* The latencies of one type of operation. */
struct tally {
    int64_t count;
    int64_t instant; /* too quick to have left memory */
    int64_t median_ns;
};

struct tally tally_of(const iolat_hist *hist);

/* All that was seen of a run, outside its timed loop. */
struct observations {
    struct tally ops[OP_TYPES];
    struct counters counted;
    int64_t waits;         /* times that a job gave way while the kernel had its work; or -1 */
    double resident_share; /* of the working set, the most that outlasted an eviction */
    bool ended;
};

struct evidence {
    /* The least share of reads, and of writes, that were to reach a device and did not. */
    double unreached[2];
    double uncached;   /* the share of warm reads that went to a device */
    char *not_durable; /* NULL, or why the commits were not durable, as a clause to free */
};

struct evidence evidence_weigh(const struct storage *storage, const struct workload *workload,
                               const struct observations *seen);

/* Warns, and fails a run that did not measure the disk. */
void evidence_report(const struct evidence *evidence, const struct storage *storage,
                     const struct workload *workload, struct result *result);

/* For a heading, to free: where one type of operation went, such as "O_DIRECT" or "in memory". */
char *evidence_path(const struct evidence *evidence, const struct storage *storage,
                    const struct workload *workload, enum op_type type);

#endif

/* What to do to a target: the settings of one stream. */
#ifndef SOURCE_WORKLOAD_WORKLOAD_H
#define SOURCE_WORKLOAD_WORKLOAD_H

#include "model/result.h"
#include "source/workload/engine.h"

enum pattern {
    PATTERN_RANDOM,
    PATTERN_SEQUENTIAL
};
enum cache_mode {
    CACHE_DIRECT,
    CACHE_WARM,
    CACHE_COLD
};
enum sync_method {
    SYNC_NONE,
    SYNC_FSYNC,
    SYNC_FDATASYNC,
    SYNC_DSYNC,
    SYNC_OSYNC
};

enum beside {
    BESIDE_NONE,
    BESIDE_CHECKPOINT,
    BESIDE_SCAN
};

/* The setting that a sweep varies. */
enum axis {
    AXIS_NONE,
    AXIS_RATE,
    AXIS_DEPTH,
    AXIS_JOBS,
    AXIS_BLOCK_SIZE,
    AXES
};

#define BESIDE_NAMES "none|checkpoint|scan"
#define PATTERN_NAMES "random|sequential"
#define CACHE_NAMES "direct|warm|cold"
#define SYNC_NAMES "none|fsync|fdatasync|dsync|osync"

/* In the order of a result's series. A commit is a write together with its sync. */
enum op_type {
    OP_READ,
    OP_WRITE,
    OP_SYNC,
    OP_COMMIT,
    OP_TYPES
};

/* That some percentile is to stay under a limit. All zeros is none. */
struct slo {
    double percent;
    int64_t limit_ns;
    bool strict; /* an earlier run has had its chance to pass by luck */
};

struct workload {
    const char *part;   /* names the run, where a result holds several */
    const char *preset; /* names the database that it imitates */
    const char *stream; /* names the stream, where a run has several */
    const struct engine *engine;
    enum pattern pattern;
    enum cache_mode cache;
    enum sync_method sync;
    bool reads;
    bool writes;
    double read_percent; /* where it does both */
    bool appends;        /* to a fallocated file, which is emptied whenever it is full */
    bool overwrite;
    bool named;         /* a temporary file gets a name, because syncs are to be timed on it */
    int64_t sync_every; /* writes of a job for each call of fsync or fdatasync; 0 is as 1 */
    int64_t depth;
    int64_t jobs;
    int64_t block_size;
    int64_t size;       /* 0: the target chooses */
    int64_t ideal_size; /* of a temporary file, if time and space allow */
    int64_t seed;

    int64_t duration_ns;
    int64_t count; /* 0: no limit */
    int64_t warmup_ns;
    double rate;          /* 0: as fast as the target goes */
    bool random_arrivals; /* as from many users, and not evenly spaced; it needs a duration */
    int64_t stall_ns;     /* an operation that takes this long has stalled */
    int64_t patience_ns;  /* how long past the end of the run to wait for it */
    bool rested;          /* a few operations, each after a rest: see workload_rested */

    int64_t threshold_ns; /* that commits are judged against; 0 for no verdict */
    bool stops_early;     /* once they are clearly slower than that */
    bool goes_on;         /* past its duration, while the verdict is undecided */
    struct slo slo;

    enum axis swept;    /* it is a step of a sweep over this */
    double step;        /* the value in that label; 0 for none */
    bool scouts;        /* it only steers the sweep, and leaves no series unless it goes wrong */
    enum beside beside; /* it is measured both alone and beside this neighbour */
    bool accompanied;   /* now beside it */
};

/* Why something cannot be done. All zeros is no refusal. */
struct refusal {
    int status;
    char *cause; /* to free */
    const char *way_out;
};

/* Random 4 KiB direct I/O by one synchronous job, in no direction yet, with a fresh seed. */
struct workload workload_defaults(void);

/* The same operations, count of them, each after the disk has had nothing to do for a second. */
struct workload workload_rested(struct workload workload, int64_t count);

/* The same operations, beside its neighbour. */
struct workload workload_accompanied(struct workload workload);

/* Sequential buffered commits, as a database's log has them. A sync method and a block size that
 * are set stay. preset is a place in PRESET_NAMES. */
#define PRESET_NAMES "postgres|etcd"
struct workload workload_as_log(struct workload workload, int preset);

/* The label of each axis, and the setting itself. */
extern const char *const axis_names[AXES];
double workload_setting(const struct workload *workload, enum axis axis);
struct workload workload_with(struct workload workload, enum axis axis, double value);

/* The time after which it starts no more operations. */
int64_t workload_longest_ns(const struct workload *workload);

int64_t workload_job_buffer_bytes(const struct workload *workload);

/*
 * How many blocks a slot has to write from. Making them new needs a reading of the clock after it,
 * so the sync engine has a few small ones, which are made together and still fit the CPU's cache.
 */
int64_t workload_write_blocks(const struct workload *workload);

static inline int64_t workload_in_flight(const struct workload *workload)
{
    return workload->depth * workload->jobs;
}

static inline bool workload_is_neighbour(const struct workload *workload)
{
    return workload->beside && workload->stream;
}

/* Whether writes are followed by calls of fsync or fdatasync. */
static inline bool workload_syncs_apart(const struct workload *workload)
{
    return workload->sync == SYNC_FSYNC || workload->sync == SYNC_FDATASYNC;
}

/* Whether the run has a series of this type. */
bool workload_has(const struct workload *workload, enum op_type type);

/* The io_type labels. fdatasync counts as fsync, as in pg_stat_io. */
extern const char *const op_names[OP_TYPES];

/* Of a series, or of an operation. The measure may be NULL. */
struct labels workload_labels(const struct workload *workload, enum op_type type,
                              const char *measure);

/* Those that all series of its run share. */
struct labels workload_step_labels(const struct workload *workload);
char *workload_step_words(const struct workload *workload); /* to free; NULL if there are none */

/* What is needed to repeat the run, but for the size of its working set. */
struct workload_facts workload_facts(const struct workload *workload);

/* Appends the phrases of a series' heading, given where its operations went and how many at once.
 */
void workload_describe(const struct workload *workload, enum op_type type, const char *path,
                       int64_t true_depth, struct texts *phrases);

#endif

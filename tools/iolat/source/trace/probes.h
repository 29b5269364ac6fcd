/* The BPF programs, loaded and attached. The kernel removes them when this process ends. */
#ifndef SOURCE_TRACE_PROBES_H
#define SOURCE_TRACE_PROBES_H

#include "source/trace/contract.h"
#include "util/base.h"

typedef void notice_taker(void *context, const struct notice *notice);

/* Set options, take and context. Functions that return a status first say what is wrong. */
struct probes {
    struct options options;
    notice_taker *take;
    void *context;

    struct bpf_object *object;
    struct ring_buffer *ring;
    struct links LIST(struct bpf_link *) links;
    struct bpf_link *marking;
    struct bpf_link *listing;
    bool by_fentry;
    bool misses_faults;
};

/* Otherwise the maps' keys are SHORT_KEY_SIZE long. */
static inline bool has_long_keys(const struct options *options)
{
    return options->by_file || options->by_pid || options->by_process;
}

int probes_load(struct probes *probes);

/* Attaches them, with the gate closed. */
int probes_attach(struct probes *probes);

/* Operations begin and are counted only while it is open. */
void probes_set_gate(struct probes *probes, bool open);

/* Marks the threads of the chosen processes. Those that they start later mark themselves. */
void probes_mark_threads(struct probes *probes);

/* These give take what has been announced since the last time; and what is in flight. */
void probes_drain(const struct probes *probes);
void probes_list(struct probes *probes);

int probes_map(const struct probes *probes, const char *name);
struct tallies probes_tallies(const struct probes *probes);

/* How often the kernel did not run a hook, because it was already running on that CPU. */
uint64_t probes_misses(const struct probes *probes);

struct symbol probes_symbol(const struct probes *probes, uint64_t address);

void probes_close(struct probes *probes);

#endif

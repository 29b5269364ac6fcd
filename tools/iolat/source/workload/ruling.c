#include "source/workload/ruling.h"

#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>

static enum decision decision_of(const struct ruling *ruling)
{
    if (ruling->busy.not_durable || ruling->alone.decision == DECISION_FAIL)
        return DECISION_FAIL;
    enum decision busy = ruling->busy.verdict.decision;
    return busy == DECISION_PASS ? ruling->rested.decision : busy;
}

static void write_busy(FILE *out, const struct commit_verdict *busy, int64_t threshold_ns)
{
    fprintf(out, "%" PRIu64 " of %" PRIu64 " commits took %s or more, and the slowest %s.",
            busy->slow, busy->count, time_words(threshold_ns).text, time_words(busy->max_ns).text);
    if (busy->stalled_ns && busy->slow * 10 < busy->count)
        fprintf(out,
                " Stalls past that took %s of the %s, so a steady stream of commits would find "
                "%s%% slow.",
                time_words(busy->stalled_ns).text, time_words(busy->elapsed_ns).text,
                number_words(busy->share * 100).text);
    if (busy->decision != DECISION_UNDECIDED)
        fprintf(out, " So p99 is %s the threshold.",
                busy->decision == DECISION_PASS ? "under" : "over");
    else if (busy->paused_ns * 200 > busy->elapsed_ns)
        fprintf(out,
                " iolat itself was paused for %s, in which the disk was not seen; run it again.",
                time_words(busy->paused_ns).text);
    else
        fputs(" That is too little to say on which side p99 lies; run for longer.", out);
}

static void write_rested(FILE *out, const struct commit_verdict *rested)
{
    if (rested->decision == DECISION_UNDECIDED)
        fputs(" But the run ended before commits had been tried after a rest.", out);
    else if (rested->decision == DECISION_PASS)
        fprintf(out, " After a second's rest, commits took up to %s.",
                time_words(rested->max_ns).text);
    else
        fprintf(out,
                " But after a second's rest, %" PRIu64 " of %" PRIu64
                " commits were over it, at up to %s.",
                rested->slow, rested->count, time_words(rested->max_ns).text);
}

int ruling_deliver(const struct ruling *ruling, const struct storage *storage,
                   struct result *result)
{
    const struct commit_verdict *busy = &ruling->busy.verdict;
    char *message = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&message, &size));
    if (ruling->busy.not_durable) {
        fprintf(out, "It cannot hold a log, since no commit is durable: %s.",
                ruling->busy.not_durable);
    } else {
        if (ruling->neighbour)
            fprintf(out, "Beside a %s, ", ruling->neighbour);
        write_busy(out, busy, ruling->threshold_ns);
        if (ruling->alone.decision == DECISION_FAIL) {
            fputs(" Even alone, ", out);
            write_busy(out, &ruling->alone, ruling->threshold_ns);
        } else if (busy->decision == DECISION_PASS) {
            write_rested(out, &ruling->rested);
        }
        if (storage->unseen_below)
            fputs(" " DURABILITY_UNSEEN, out);
        else
            fprintf(out, " The device's write cache mode is %s.",
                    storage->write_cache ? storage->write_cache : "unknown");
    }
    fclose(out);

    result->verdict = verdict_make(decision_of(ruling), message);
    result->verdict.threshold_ns = WHOLE(ruling->threshold_ns);
    return decision_exit_status(decision_of(ruling));
}

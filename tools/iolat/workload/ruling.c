#include "workload/ruling.h"

#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>

static enum outcome outcome_of(const struct ruling *ruling)
{
    if (ruling->busy.not_durable)
        return OUTCOME_FAIL;
    enum outcome busy = ruling->busy.verdict.outcome;
    return busy == OUTCOME_PASS ? ruling->rested.outcome : busy;
}

static void write_busy(FILE *out, const struct verdict *busy, int64_t threshold_ns)
{
    fprintf(out, "%" PRIu64 " of %" PRIu64 " commits took %s or more, and the slowest %s.",
            busy->slow, busy->count, time_words(threshold_ns).text, time_words(busy->max_ns).text);
    if (busy->stalled_ns && busy->slow * 10 < busy->count)
        fprintf(out,
                " Stalls past that took %s of the %s, so a steady stream of commits would find "
                "%s%% slow.",
                time_words(busy->stalled_ns).text, time_words(busy->elapsed_ns).text,
                number_words(busy->share * 100).text);
    if (busy->outcome != OUTCOME_UNDECIDED)
        fprintf(out, " So p99 is %s the threshold.",
                busy->outcome == OUTCOME_PASS ? "under" : "over");
    else if (busy->paused_ns * 200 > busy->elapsed_ns)
        fprintf(out,
                " iolat itself was paused for %s, in which the disk was not seen; run it again.",
                time_words(busy->paused_ns).text);
    else
        fputs(" That is too little to say on which side p99 lies; run for longer.", out);
}

static void write_rested(FILE *out, const struct verdict *rested)
{
    if (rested->outcome == OUTCOME_UNDECIDED)
        fputs(" But the run ended before commits had been tried after a rest.", out);
    else if (rested->outcome == OUTCOME_PASS)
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
    static const struct {
        const char *name;
        int status;
    } outcomes[] = {
        [OUTCOME_PASS] = {"pass", EXIT_DONE},
        [OUTCOME_FAIL] = {"fail", EXIT_VERDICT},
        [OUTCOME_UNDECIDED] = {"undecided", EXIT_TOO_FEW},
    };
    const struct verdict *busy = &ruling->busy.verdict;
    char *message = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&message, &size));
    if (ruling->busy.not_durable) {
        fprintf(out, "It cannot hold a log, since no commit is durable: %s.",
                ruling->busy.not_durable);
    } else {
        write_busy(out, busy, ruling->threshold_ns);
        if (busy->outcome == OUTCOME_PASS)
            write_rested(out, &ruling->rested);
        if (storage->unseen_below)
            fputs(" No device could be seen under it, so it is not known whether a commit is "
                  "durable.",
                  out);
        else
            fprintf(out, " The device's write cache mode is %s.",
                    storage->write_cache ? storage->write_cache : "unknown");
    }
    fclose(out);

    enum outcome outcome = outcome_of(ruling);
    json_t *verdict = json_pack("{ss sI}", "outcome", outcomes[outcome].name, "threshold_ns",
                                (json_int_t)ruling->threshold_ns);
    json_take_text(verdict, "message", message);
    result_set(result, "verdict", verdict);
    return outcomes[outcome].status;
}

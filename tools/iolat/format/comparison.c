/* A comparison as JSON: docs/compare.md describes it. */
#include "format/json.h"
#include "format/write.h"

#include <math.h>

static const char *const outcome_codes[] = {
    [OUTCOME_SHOWN] = "not-gated", [OUTCOME_TOO_FEW] = "too-few-samples",
    [OUTCOME_OK] = "ok",           [OUTCOME_IMPROVED] = "improved",
    [OUTCOME_NOISE] = "noise",     [OUTCOME_REGRESSION] = "regression",
};

static json_t *number_json(double value, bool whole)
{
    if (!isfinite(value))
        return json_null();
    return whole && value < 0x1p63 ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *metrics_json(const struct pair *pair)
{
    json_t *metrics = must(json_object());
    EACH(metric, pair->metrics) {
        bool in_ns = metric_is_in_ns(metric);
        const char *unit = metric->kind == METRIC_RATE ? "per_s" : in_ns ? "ns" : "percent";
        json_object_set_new(
            metrics, metric->name,
            json_pack("{so so ss so so ss}", "a", number_json(metric->value[0], in_ns), "b",
                      number_json(metric->value[1], in_ns), "unit", unit, "change_percent",
                      number_json(metric->change_percent, false), "threshold_percent",
                      number_json(metric->threshold_percent, false), "outcome",
                      outcome_codes[metric->outcome]));
    }
    return metrics;
}

static json_t *rows_json(const struct pair *pair, iolat_ranges ranges)
{
    struct shared_rows shared;
    share_rows(pair, ranges, &shared);
    json_t *rows = must(json_array());
    for (size_t i = 0; i < shared.count; i++)
        json_array_append_new(rows, json_pack("[IoII]", (json_int_t)shared.rows[i].low_ns,
                                              json_edge(shared.rows[i].high_ns),
                                              (json_int_t)shared.counts[0][i],
                                              (json_int_t)shared.counts[1][i]));
    return rows;
}

static json_t *side_json(const struct side *side)
{
    return json_pack("{so sI}", "input", json_text(side->name), "runs", (json_int_t)side->runs);
}

/* A pair at a time, since a tree of them all would take more memory than the comparison. */
void write_comparison_json(FILE *out, const struct comparison *comparison, iolat_ranges ranges)
{
    const struct result *notes = comparison->notes;
    const struct {
        const char *name;
        json_t *value;
    } members[] = {{"findings", shape_json(&warnings_shape, &notes->findings)},
                   {"a", side_json(comparison->sides[0])},
                   {"b", side_json(comparison->sides[1])},
                   {"verdict", shape_json(&verdict_shape, &notes->verdict)},
                   {"warnings", shape_json(&warnings_shape, &notes->warnings)}};
    fputs("{\"format\": \"iolat-comparison\", \"version\": 1", out);
    for (size_t i = 0; i < LENGTH(members); i++) {
        fprintf(out, ", \"%s\": ", members[i].name);
        write_json(out, members[i].value);
    }
    fputs(", \"series\": [", out);
    EACH(pair, comparison->pairs) {
        fputs(pair == comparison->pairs.items ? "" : ", ", out);
        write_json(out, json_pack("{so so so}", "labels",
                                  shape_json(&labels_shape, &pair->series[0]->labels), "metrics",
                                  metrics_json(pair), "rows", rows_json(pair, ranges)));
    }
    fputs("]}\n", out);
}

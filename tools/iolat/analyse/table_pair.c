/* The metrics of a pair of series, as a table. */
#include "analyse/table.h"

#include <math.h>

static const char *const remarks[] = {
    [OUTCOME_SHOWN] = "",
    [OUTCOME_TOO_FEW] = "too few samples",
    [OUTCOME_OK] = "ok",
    [OUTCOME_IMPROVED] = "improved",
    [OUTCOME_NOISE] = "within the noise",
    [OUTCOME_REGRESSION] = REGRESSION_REMARK,
};

static void add_value(struct table *table, const struct metric *metric, size_t side, unsigned flags)
{
    double value = metric->value[side];
    if (isnan(value))
        table_add(table, "-");
    else if (metric->kind == METRIC_RATE)
        table_add(table, "%s/s", number_words(value).text);
    else if (metric_is_in_ns(metric))
        table_add(table, "%s", time_words_in(flags, (int64_t)fmin(value, 0x1p62)).text);
    else
        table_add(table, "%.3g%%", value);
}

static void add_metric(struct table *table, const struct metric *metric, unsigned flags)
{
    table_add(table, "%s", metric->name);
    add_value(table, metric, 0, flags);
    add_value(table, metric, 1, flags);
    if (!isfinite(metric->change_percent))
        table_add(table, "-");
    else if (metric->change_percent >= 900)
        table_add(table, "%sx", number_words(1 + metric->change_percent / 100).text);
    else
        table_add(table, "%+.1f%%", metric->change_percent);
    if (metric->outcome == OUTCOME_SHOWN || isnan(metric->threshold_percent))
        table_add(table, "%s", "");
    else
        table_add(table, "%+g%%", metric->threshold_percent);
    table_add(table, "%s",
              metric_is_vague(metric) ? "not known closely" : remarks[metric->outcome]);
}

struct table pair_table(const struct pair *pair, unsigned flags)
{
    struct table table =
        table_new(NULL, COLUMNS({"", -9, NULL}, {"A", 11, NULL}, {"B", 11, NULL},
                                {"change", 10, NULL}, {"threshold", 10, NULL}, {"", -1, NULL}));
    EACH(metric, pair->metrics)
        add_metric(&table, metric, flags);
    return table;
}

#include "format/fio_digest.h"

#include <stdlib.h>

/* The middle of fio's last bin, in which it counts everything slower too. */
#define LAST_BIN_NS INT64_C(17112760320)
#define LAST_BIN_US INT64_C(16711680)

/* fio 3 calls them slat_ns, clat_ns and lat_ns. fio 2 has no suffix, and counts microseconds. */
static struct place figures_named(const struct place *direction, const char *in_ns,
                                  const char *in_us)
{
    struct place figures = member_of(direction, in_ns);
    return figures.value ? figures : member_of(direction, in_us);
}

static int64_t unit_ns_of(const struct place *figures)
{
    return strstr(figures->name, "_ns") ? 1 : US;
}

static int64_t in_ns(const struct place *figures, double value)
{
    return (int64_t)fmax(0, fmin(value * (double)unit_ns_of(figures), 0x1p61));
}

static int64_t figure_ns(const struct place *figures, const char *name)
{
    return in_ns(figures, get_number(figures->value, name));
}

/* With percentiles turned off, or nothing timed, fio still prints a list of zeros. */
static bool has_percentiles(const struct place *figures)
{
    return json_object_get(figures->value, "percentile") && get_number(figures->value, "max") > 0;
}

double fio_submission_share(const struct place *direction)
{
    double submission = get_number(figures_named(direction, "slat_ns", "slat").value, "mean");
    double completion = get_number(figures_named(direction, "clat_ns", "clat").value, "mean");
    return submission > 0 && completion > 0 ? submission / (submission + completion) : 0;
}

struct place fio_figures(const struct place *direction, bool whole)
{
    struct place total = figures_named(direction, "lat_ns", "lat");
    struct place completion = figures_named(direction, "clat_ns", "clat");
    bool has_total = get_number(total.value, "max") > 0;
    if (has_total && (whole || has_percentiles(&total) || !has_percentiles(&completion)))
        return total;
    return get_number(completion.value, "max") > 0 ? completion : (struct place){0};
}

static int by_percent(const void *left, const void *right)
{
    double a = ((const struct bounds *)left)->percent;
    double b = ((const struct bounds *)right)->percent;
    return (a > b) - (a < b);
}

/* Every operation took between least_ns and most_ns more than these figures say. */
static bool add_percentiles(const struct place *figures, int64_t least_ns, int64_t most_ns,
                            struct digest *digest)
{
    struct place list = member_of(figures, "percentile");
    struct bounds stated[MOST_DIGEST_PERCENTILES];
    size_t count = 0;
    int64_t last_bin_ns = unit_ns_of(figures) == 1 ? LAST_BIN_NS : LAST_BIN_US * US;
    const char *key;
    json_t *value;
    json_object_foreach(list.value, key, value) {
        double percent = strtod(key, NULL);
        int64_t ns = in_ns(figures, json_number_value(value));
        if (count == LENGTH(stated))
            return refuse(&list, "there are more than %zu", count);
        if (percent > 0)
            stated[count++] = (struct bounds){percent, ns + least_ns,
                                              ns < last_bin_ns ? ns + most_ns : INT64_MAX};
    }
    qsort(stated, count, sizeof *stated, by_percent);
    for (size_t i = 0; i < count; i++)
        if (!digest_append(digest, stated[i]))
            return refuse(&list, "they contradict each other");
    return true;
}

static bool read_summary(const struct place *figures, iolat_summary *summary)
{
    /* Before N came, with fio 3.18, only the operations that were issued were counted. */
    int64_t count = get_integer(figures->parent->value, "total_ios");
    if (!allow_member(figures, "N", &count))
        return false;
    if (count <= 0)
        return refuse(figures, "it does not say how many operations were timed");
    *summary = (iolat_summary){.count = (uint64_t)count,
                               .min_ns = figure_ns(figures, "min"),
                               .max_ns = figure_ns(figures, "max")};
    double mean_ns = get_number(figures->value, "mean") * (double)unit_ns_of(figures);
    if (!(mean_ns >= (double)summary->min_ns && mean_ns <= (double)summary->max_ns))
        return refuse(figures, "min, mean and max contradict each other");
    double sum_ns = mean_ns * (double)count + 0.5;
    summary->sum_ns = sum_ns < 0x1p63 ? (int64_t)sum_ns : INT64_MAX;
    return true;
}

struct digest *fio_read_digest(const struct place *figures)
{
    iolat_summary summary = {0};
    if (!read_summary(figures, &summary))
        return NULL;
    struct digest *digest = digest_new(summary);
    struct place submission = figures_named(figures->parent, "slat_ns", "slat");
    struct place completion = figures_named(figures->parent, "clat_ns", "clat");
    bool good = true;
    if (has_percentiles(figures))
        good = add_percentiles(figures, 0, 0, digest);
    else if (has_percentiles(&completion) && get_number(submission.value, "max") > 0)
        good = add_percentiles(&completion, figure_ns(&submission, "min"),
                               figure_ns(&submission, "max"), digest);
    if (good)
        return digest;
    free(digest);
    return NULL;
}

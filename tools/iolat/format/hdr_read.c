#include "format/hdr_read.h"

#include "format/hdr_encoding.h"
#include "format/log.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#define YEAR_S (365 * 86400.0)
#define LATEST_S (100 * YEAR_S)

enum {
    MOST_LABELS = 64
};

struct reader {
    struct log log;
    int64_t unit_ns; /* 0 until a comment states it */
    double start_s;  /* each is NAN until it is known */
    double base_s;
    double origin_s; /* the first line's time, or the start if that is earlier */
};

bool is_hdr_log_line(const char *line)
{
    return strstr(line, ",HIST") || strcasestr(line, "\"StartTimestamp\",");
}

static void take_comment(struct reader *reader, const char *line)
{
    static const struct {
        const char *words;
        int64_t ns;
    } units[] = {{"are in n", 1},   {"are in us", US},    {"are in µs", US},   {"are in micro", US},
                 {"are in ms", MS}, {"are in milli", MS}, {"are in s", SECOND}};
    for (size_t i = 0; i < LENGTH(units); i++)
        if (strcasestr(line, "values") && strcasestr(line, units[i].words))
            reader->unit_ns = units[i].ns;
    if (strncasecmp(line, "#[StartTime:", strlen("#[StartTime:")) == 0) {
        reader->start_s = strtod(strchr(line, ':') + 1, NULL);
        reader->base_s = NAN;
    }
    if (strncasecmp(line, "#[BaseTime:", strlen("#[BaseTime:")) == 0)
        reader->base_s = strtod(strchr(line, ':') + 1, NULL);
}

static char *percent_decoded(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        bool is_code = *from == '%' && isxdigit(from[1] & 0xff) && isxdigit(from[2] & 0xff);
        long code = is_code ? strtol((char[]){from[1], from[2], 0}, NULL, 16) : 0;
        *to++ = (char)(code ? code : *from);
        from += code ? 2 : 0;
    }
    *to = '\0';
    return text;
}

/* iolat's own tags are labels. Any other becomes the label "tag". */
static struct labels labels_of(char *tag)
{
    size_t pairs = 1;
    size_t signs = 0;
    for (const char *at = or_empty(tag); *at; at++) {
        pairs += *at == ';';
        signs += *at == '=' && signs < pairs;
        signs += *at == ';' && signs < pairs - 1 ? MOST_LABELS : 0;
    }
    if (signs != pairs || pairs > MOST_LABELS)
        return LABELS("tag", tag);
    struct labels labels = {0};
    for (char *value; (value = strsep(&tag, ";"));) {
        char *name = as_utf8(percent_decoded(strsep(&value, "=")));
        labels_offer(&labels, name, percent_decoded(value));
        free(name);
    }
    return labels;
}

static bool take_seconds(char **line, double *seconds)
{
    char *field = strsep(line, ",");
    char *end = field;
    *seconds = *line ? strtod(field, &end) : 0;
    return end > field && !end[strspn(end, " \t")] && *seconds >= 0;
}

/* As HdrHistogram's own reader has it, times far before the start count from the start. */
static double unix_time_s(struct reader *reader, double stamp_s)
{
    if (isnan(reader->base_s))
        reader->base_s = stamp_s < reader->start_s - YEAR_S ? reader->start_s : 0;
    return reader->base_s + stamp_s;
}

static bool take_interval(struct reader *reader, char *line)
{
    char *tag = strncasecmp(line, "Tag=", 4) == 0 ? strsep(&line, ",") + 4 : NULL;
    double stamp_s;
    double length_s;
    double max;
    if (!take_seconds(&line, &stamp_s) || !take_seconds(&line, &length_s) ||
        !take_seconds(&line, &max))
        return log_refuse(&reader->log, "it is not a start, a length, a maximum and a histogram");
    double start_s = unix_time_s(reader, stamp_s);
    if (!(start_s >= 0 && start_s < LATEST_S && length_s < LATEST_S))
        return log_refuse(&reader->log, "its time is out of range");
    if (isnan(reader->origin_s))
        reader->origin_s =
            reader->start_s > start_s - YEAR_S ? fmax(0, fmin(start_s, reader->start_s)) : start_s;
    iolat_hist *hist;
    const char *problem = hdr_decode(line + strspn(line, " \t"), max64(1, reader->unit_ns), &hist);
    if (problem)
        return log_refuse(&reader->log, "%s", problem);
    log_add(&reader->log, labels_of(tag), hist,
            llround(fmax(0, start_s - reader->origin_s) * 1e3) * MS, llround(length_s * 1e6) * US);
    iolat_hist_free(hist);
    return true;
}

struct result *read_hdr_log(struct incoming incoming)
{
    struct reader reader = {log_open(incoming, "hdr"), 0, NAN, NAN, NAN};
    bool has_begun = false;
    for (char *line; (line = log_next_line(&reader.log));) {
        has_begun |= is_hdr_log_line(line);
        if (*line == '#')
            take_comment(&reader, line);
        else if (has_begun && *line != '"')
            take_interval(&reader, line);
    }
    struct result *result = log_finish(&reader.log);
    if (result && reader.origin_s > 10 * YEAR_S)
        result->started_unix_ns = llround(reader.origin_s * 1e3) * MS;
    if (result && !reader.unit_ns)
        result_warn(result, "hdr-unit",
                    "The log does not state its unit, and was read as nanoseconds. For another, "
                    "start it with the line #[Values are in microseconds].");
    return result;
}

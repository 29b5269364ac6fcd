/* Ranges, durations and tables as text. Integer arithmetic keeps the locale out of the digits. */
#include <iolat/table.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    LINE_COLUMNS = 80,
    BAR_COLUMNS = 28,
    LABEL_COLUMNS = 13,
    COUNT_COLUMNS = 10
};

struct writer {
    char *text;
    size_t size;
    size_t length;
};

static struct writer start_writing(char *text, size_t size)
{
    if (size)
        text[0] = '\0';
    return (struct writer){text, size, 0};
}

__attribute__((format(printf, 2, 3))) static void put(struct writer *out, const char *format, ...)
{
    size_t room = out->length < out->size ? out->size - out->length : 0;
    va_list arguments;
    va_start(arguments, format);
    out->length +=
        (size_t)vsnprintf(room ? out->text + out->length : NULL, room, format, arguments);
    va_end(arguments);
}

static void put_edge(struct writer *out, int64_t ns, iolat_ranges ranges)
{
    int64_t unit_ns = ranges == IOLAT_RANGES_NS ? 1 : 1000;
    int64_t fraction = ns % unit_ns;
    int digits = 3;
    put(out, "%" PRId64, ns / unit_ns);
    if (fraction) {
        for (; fraction % 10 == 0; digits--)
            fraction /= 10;
        put(out, ".%0*" PRId64, digits, fraction);
    }
}

size_t iolat_format_range(char *text, size_t size, iolat_range range, iolat_ranges ranges)
{
    struct writer out = start_writing(text, size);
    put(&out, "[");
    put_edge(&out, range.low_ns, ranges);
    put(&out, ",");
    if (range.high_ns != IOLAT_OPEN_END)
        put_edge(&out, range.high_ns, ranges);
    put(&out, ")");
    return out.length;
}

static const char *microseconds(unsigned flags)
{
    return flags & IOLAT_TEXT_UTF8 ? "µs" : "us";
}

size_t iolat_format_duration(char *text, size_t size, int64_t ns, unsigned flags)
{
    struct writer out = start_writing(text, size);
    uint64_t magnitude = ns < 0 ? 0 - (uint64_t)ns : (uint64_t)ns;
    put(&out, "%s", ns < 0 ? "-" : "");
    if (magnitude < 1000) {
        put(&out, "%" PRIu64 " ns", magnitude);
        return out.length;
    }

    /* The last digit shown is worth step_ns: 10 ns in "1.00 µs", and at most a second. */
    const char *units[] = {microseconds(flags), "ms", "s"};
    uint64_t step_ns = 10;
    int decade = 0;
    for (; decade < 8 && (magnitude + step_ns / 2) / step_ns >= 1000; decade++)
        step_ns *= 10;
    uint64_t digits = (magnitude + step_ns / 2) / step_ns;
    int decimals = 2 - decade % 3;
    uint64_t one = decimals == 2 ? 100 : 10;
    if (decimals)
        put(&out, "%" PRIu64 ".%0*" PRIu64, digits / one, decimals, digits % one);
    else
        put(&out, "%" PRIu64, digits);
    put(&out, " %s", units[decade / 3]);
    return out.length;
}

/* A rare tail never rounds to 0.00, and the running share reaches 100.00 only when it is whole. */
static void put_share(struct writer *out, uint64_t part, uint64_t whole)
{
    int hundredths = part ? (int)((double)part / (double)whole * 10000 + 0.5) : 0;
    if (part && hundredths == 0)
        put(out, " %8s", "<0.01");
    else if (part < whole && hundredths == 10000)
        put(out, " %8s", ">99.99");
    else
        put(out, " %5d.%02d", hundredths / 100, hundredths % 100);
}

/* Any count above zero leaves a mark. */
static void put_bar(struct writer *out, double columns, unsigned flags)
{
    static const char *const partial[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int eighths = columns * 8 < 1 ? 1 : (int)(columns * 8);
    put(out, "  %s", flags & IOLAT_TEXT_COLOR ? "\033[36m" : "");
    for (int i = 0; i < eighths / 8; i++)
        put(out, "%s", flags & IOLAT_TEXT_UTF8 ? "█" : "#");
    if (flags & IOLAT_TEXT_UTF8)
        put(out, "%s", partial[eighths % 8]);
    else if (eighths < 8)
        put(out, "|");
    put(out, "%s", flags & IOLAT_TEXT_COLOR ? "\033[0m" : "");
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

size_t iolat_format_table(char *text, size_t size, const iolat_hist *hist, iolat_ranges ranges,
                          unsigned flags)
{
    iolat_range rows[IOLAT_MAX_ROWS];
    size_t row_count = iolat_hist_rows(hist, ranges, rows);
    uint64_t total = 0;
    uint64_t largest = 0;
    int label_columns = LABEL_COLUMNS;
    for (size_t i = 0; i < row_count; i++) {
        total += rows[i].count;
        largest = rows[i].count > largest ? rows[i].count : largest;
        label_columns = larger(label_columns, (int)iolat_format_range(NULL, 0, rows[i], ranges));
    }
    int count_columns = larger(COUNT_COLUMNS - 1, snprintf(NULL, 0, "%" PRIu64, largest));
    int spare_columns = larger(1, LINE_COLUMNS - label_columns - count_columns - 23);
    int bar_columns = spare_columns < BAR_COLUMNS ? spare_columns : BAR_COLUMNS;

    struct writer out = start_writing(text, size);
    put(&out, "  latency (%s)%*s %*s %8s %8s\n",
        ranges == IOLAT_RANGES_NS ? "ns" : microseconds(flags), label_columns - 12, "",
        count_columns, "count", "%", "cum %");
    uint64_t running = 0;
    for (size_t i = 0; i < row_count; i++) {
        char label[IOLAT_LABEL_SIZE];
        iolat_format_range(label, sizeof label, rows[i], ranges);
        running += rows[i].count;
        put(&out, "  %-*s %*" PRIu64, label_columns, label, count_columns, rows[i].count);
        put_share(&out, rows[i].count, total);
        put_share(&out, running, total);
        if (rows[i].count)
            put_bar(&out, (double)rows[i].count / (double)largest * bar_columns, flags);
        put(&out, "\n");
    }
    return out.length;
}

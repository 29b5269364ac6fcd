#include "util/units.h"

#include "util/terminal.h"

#include <errno.h>
#include <iolat/table.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct unit {
    enum quantity quantity;
    int64_t factor;
    const char *names; /* each between spaces; two spaces in a row are the bare number */
};

static const struct unit units[] = {
    {QUANTITY_SIZE, 1, "  b byte bytes "},
    {QUANTITY_SIZE, KIB, " k kb ki kib "},
    {QUANTITY_SIZE, MIB, " m mb mi mib "},
    {QUANTITY_SIZE, GIB, " g gb gi gib "},
    {QUANTITY_SIZE, 1024 * GIB, " t tb ti tib "},
    {QUANTITY_TIME, 1, " ns nsec "},
    {QUANTITY_TIME, US, " us µs μs usec "},
    {QUANTITY_TIME, MS, " ms msec "},
    {QUANTITY_TIME, SECOND, "  s sec secs second seconds "},
    {QUANTITY_TIME, 60 * SECOND, " m min mins minute minutes "},
    {QUANTITY_TIME, 3600 * SECOND, " h hr hour hours "},
    {QUANTITY_TIME, 86400 * SECOND, " d day days "},
    {QUANTITY_NUMBER, 1, "  % /s "},
    {QUANTITY_NUMBER, 1000, " k k/s "},
    {QUANTITY_NUMBER, 1000000, " m m/s "},
};

static int64_t unit_factor(const char *text, enum quantity quantity)
{
    char name[16];
    char extra;
    int words = sscanf(text, "%15s %c", name, &extra);
    char *wanted = format(" %s ", words > 0 ? name : "");
    int64_t factor = 0;
    for (size_t i = 0; i < LENGTH(units) && words < 2; i++)
        if (units[i].quantity == quantity && strcasestr(units[i].names, wanted))
            factor = units[i].factor;
    free(wanted);
    return factor;
}

const char *parse_quantity(const char *text, enum quantity quantity, long double *value)
{
    static const char *const expected[] = {
        [QUANTITY_SIZE] = "it is not a size, such as 512, 4k or 1.5GiB",
        [QUANTITY_TIME] = "it is not a time, such as 3, 500ms or 2m",
        [QUANTITY_NUMBER] = "it is not a number",
    };
    if (strchr(text, ','))
        return "a comma is ambiguous; write decimals with a point, and thousands with nothing";
    char *unit;
    long double number = strtold(text, &unit);
    int64_t factor = unit_factor(unit, quantity);
    if (unit == text || isnan(number) || !factor)
        return expected[quantity];
    *value = number * (long double)factor;
    return NULL;
}

struct words size_words(int64_t bytes)
{
    static const char *const names[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    struct words words;
    if (bytes < 64 * KIB && (bytes % KIB || !bytes)) {
        snprintf(words.text, sizeof words.text, "%" PRId64 " B", bytes);
        return words;
    }
    double value = (double)bytes / KIB;
    size_t unit = 0;
    for (; value >= KIB; unit++)
        value /= KIB;
    snprintf(words.text, sizeof words.text, "%.*g %s", value < 999 ? 3 : 4, value, names[unit]);
    return words;
}

struct words number_words(double number)
{
    struct words words;
    if (number >= 999.5e3 && number < 999.5e6)
        snprintf(words.text, sizeof words.text, "%.3gM", number / 1e6);
    else if (number >= 9999.5 && number < 999.5e3)
        snprintf(words.text, sizeof words.text, "%.3gk", number / 1e3);
    else
        snprintf(words.text, sizeof words.text, number < 100 ? "%.3g" : "%.0f", number);
    return words;
}

struct words megabyte_words(double bytes)
{
    struct words words;
    double millions = bytes / 1e6;
    if (millions > 0 && millions < 0.001)
        return (struct words){"<0.001"};
    snprintf(words.text, sizeof words.text,
             millions < 0.1   ? "%.3f"
             : millions < 100 ? "%.3g"
                              : "%.0f",
             millions);
    return words;
}

struct words time_words_in(unsigned flags, int64_t ns)
{
    struct words words;
    iolat_format_duration(words.text, sizeof words.text, ns, flags);
    return words;
}

struct words time_words(int64_t ns)
{
    return time_words_in(0, ns);
}

struct words time_words_for(FILE *out, int64_t ns)
{
    return time_words_in(terminal_flags(out), ns);
}

struct words date_words(int64_t unix_ns)
{
    struct words words;
    struct tm parts;
    time_t seconds = max64(unix_ns, 0) / SECOND;
    size_t length =
        strftime(words.text, sizeof words.text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    snprintf(words.text + length, sizeof words.text - length, ".%06" PRId64 "Z",
             max64(unix_ns, 0) % SECOND / US);
    return words;
}

int64_t date_ns(const char *text)
{
    struct tm parts = {0};
    const char *fraction = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    int64_t seconds = fraction ? timegm(&parts) : 0;
    if (seconds <= 0 || seconds >= INT64_MAX / SECOND - 1)
        return 0;
    double part = fraction[0] == '.' ? fmin(strtod(fraction, NULL), 1) : 0;
    return seconds * SECOND + llround(part * SECOND);
}

struct words errno_words(int error)
{
#define NAME(code) [code] = #code
    static const char *const names[] = {
        NAME(EPERM),     NAME(EIO),        NAME(ENXIO),     NAME(EBADF),        NAME(EAGAIN),
        NAME(ENOMEM),    NAME(EACCES),     NAME(ENODEV),    NAME(EINVAL),       NAME(EFBIG),
        NAME(ENOSPC),    NAME(EROFS),      NAME(ENODATA),   NAME(ENOLINK),      NAME(EBADMSG),
        NAME(EILSEQ),    NAME(ESTALE),     NAME(EDQUOT),    NAME(EUCLEAN),      NAME(EREMOTEIO),
        NAME(ETIMEDOUT), NAME(EOPNOTSUPP), NAME(ENOTCONN),  NAME(ECONNABORTED), NAME(ENOENT),
        NAME(EINTR),     NAME(EFAULT),     NAME(ECANCELED), NAME(EXDEV),        NAME(ESPIPE),
        NAME(EISDIR),    NAME(ENOSYS),     NAME(EPIPE),     NAME(EBUSY),        NAME(EOVERFLOW),
    };
    struct words words;
    if ((size_t)error < LENGTH(names) && names[error])
        snprintf(words.text, sizeof words.text, "%s", names[error]);
    else
        snprintf(words.text, sizeof words.text, "errno %d", error);
    return words;
}

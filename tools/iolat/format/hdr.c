/*
 * With a lowest value of 1, HdrHistogram's counts array is our layout: 7 sub-bucket bits at two
 * significant digits, and 10 at three. The encoding is its V2, compressed and in base 64.
 */
#include "format/write.h"

#include "format/hdr_encoding.h"
#include "util/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define ONE_AS_DOUBLE UINT64_C(0x3ff0000000000000)

static uint8_t *put_big_endian(uint8_t *to, uint64_t value, int bytes)
{
    while (bytes-- > 0)
        *to++ = (uint8_t)(value >> (8 * bytes));
    return to;
}

/* ZigZag, then LEB128, except that a ninth byte holds eight bits. */
static uint8_t *put_varint(uint8_t *to, int64_t value)
{
    uint64_t bits = (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
    for (int written = 1; bits >> 7 && written < LONGEST_VARINT_BYTES; written++, bits >>= 7)
        *to++ = (uint8_t)(bits | 0x80);
    *to++ = (uint8_t)bits;
    return to;
}

/* Each bucket goes in at the value that our percentiles give for it. */
static iolat_hist *in_hdr_layout(const struct hist *hist, int sub_bits)
{
    iolat_hist *placed = dense_new(iolat_layout_make(sub_bits, 1, HIGHEST_NS + 1));
    int64_t max_ns = min64(hist->summary.max_ns, HIGHEST_NS);
    for (struct hist_walk walk = {0}; hist_next(hist, &walk);)
        iolat_hist_record_many(placed, min64(walk.bucket.high_ns - 1, max_ns), walk.bucket.count);
    return placed;
}

/* A negative count is a run of empty buckets. */
static uint8_t *put_counts(uint8_t *to, const iolat_hist *placed)
{
    iolat_range bucket;
    size_t written = 0;
    for (size_t cursor = 0; iolat_hist_next(placed, &cursor, &bucket); written = cursor) {
        int64_t empty = (int64_t)(cursor - 1 - written);
        if (empty)
            to = put_varint(to, empty > 1 ? -empty : 0);
        to = put_varint(to, (int64_t)bucket.count);
    }
    return written ? to : put_varint(to, 0);
}

static uint8_t *encode(const struct hist *hist, size_t *size)
{
    bool three_digits = hist_layout(hist).sub_bits > IOLAT_PRECISE_SUB_BITS;
    iolat_hist *placed = in_hdr_layout(hist, three_digits ? 10 : IOLAT_PRECISE_SUB_BITS);
    size_t buckets = iolat_layout_buckets(iolat_hist_layout(placed));
    uint8_t *bytes = must(malloc(HEADER_BYTES + buckets * LONGEST_VARINT_BYTES));
    *size = (size_t)(put_counts(bytes + HEADER_BYTES, placed) - bytes);

    uint8_t *to = put_big_endian(bytes, ENCODING_COOKIE, 4);
    to = put_big_endian(to, *size - HEADER_BYTES, 4);
    to = put_big_endian(to, 0, 4); /* the normalizing index offset */
    to = put_big_endian(to, three_digits ? 3 : 2, 4);
    to = put_big_endian(to, 1, 8);
    to = put_big_endian(to, (uint64_t)max64(3600 * SECOND, iolat_hist_summary(placed).max_ns), 8);
    put_big_endian(to, ONE_AS_DOUBLE, 8);
    iolat_hist_free(placed);
    return bytes;
}

static void write_base64(FILE *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = BASE64_DIGITS;
    for (size_t start = 0; start < size; start += 3) {
        uint32_t group = 0;
        for (size_t i = start; i < start + 3; i++)
            group = group << 8 | (i < size ? bytes[i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(start + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

static void write_compressed(FILE *out, const struct hist *hist)
{
    size_t size;
    uint8_t *plain = encode(hist, &size);
    uLongf packed_size = compressBound(size);
    uint8_t *packed = must(malloc(WRAPPER_BYTES + packed_size));
    if (compress(packed + WRAPPER_BYTES, &packed_size, plain, size) != Z_OK)
        must(NULL);
    put_big_endian(put_big_endian(packed, COMPRESSION_COOKIE, 4), packed_size, 4);
    write_base64(out, packed, WRAPPER_BYTES + packed_size);
    free(packed);
    free(plain);
}

/* A tag can hold no comma and no white space, so it is percent-encoded as a URL is. */
static void write_tag_text(FILE *out, const char *text)
{
    for (; *text; text++) {
        bool plain = isascii(*text) && (isalnum(*text & 0xff) || strchr("-._~/:", *text));
        fprintf(out, plain ? "%c" : "%%%02X", *text & 0xff);
    }
}

static void write_line(FILE *out, const struct series *series)
{
    const char *separator = "Tag=";
    EACH_LABEL(label, series->labels) {
        fputs(separator, out);
        separator = ";";
        write_tag_text(out, label.name);
        fputc('=', out);
        write_tag_text(out, label.value);
    }
    /* By custom, the maximum column is in millionths of the unit: milliseconds. */
    fprintf(out, "%s%.3f,%.3f,%.6f,", series->labels.size ? "," : "",
            series->intervals.count ? (double)series->intervals.items[0].start_ns / 1e9 : 0,
            (double)series->elapsed_ns / 1e9, (double)series->hist->summary.max_ns / 1e6);
    write_compressed(out, series->hist);
    fputc('\n', out);
}

void write_hdr_log(FILE *out, const struct result *result, iolat_ranges unused)
{
    (void)unused;
    double started_s = (double)result->started_unix_ns / 1e9;
    fputs("#[Histogram log format version 1.3]\n#[Values are in nanoseconds]\n", out);
    fprintf(out, "#[StartTime: %.3f (seconds since epoch), %s]\n", started_s,
            date_words(result->started_unix_ns).text);
    fprintf(out, "#[BaseTime: %.3f (seconds since epoch)]\n", started_s);
    fputs("\"StartTimestamp\",\"Interval_Length\",\"Interval_Max\","
          "\"Interval_Compressed_Histogram\"\n",
          out);
    EACH(series, result->series)
        write_line(out, *series);
}

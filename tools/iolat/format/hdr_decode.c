#include "format/hdr_encoding.h"

#include "format/buckets.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* Five significant digits over an hour of nanoseconds, every count in two bytes, are 7 MiB. */
#define MOST_DECODED_BYTES (8 * MIB)

static const char damaged[] = "its histogram is damaged or cut short";

/* A cookie's last digit is its version. In V0 and V1, the one before is the size of a count. */
enum version {
    V0 = 8,
    V1 = 1,
    V2 = 3,
    NO_VERSION = -1
};

struct encoding {
    int count_bytes; /* 0 if they vary */
    int sub_bits;    /* the counts are in our layout with so many, */
    int step_bits;   /* of values in steps of 2 to this power */
};

static enum version version_of(uint64_t cookie)
{
    int digit = (int)(cookie & 0xf);
    bool is_known =
        cookie >> 8 == ENCODING_COOKIE >> 8 && (digit == V0 || digit == V1 || digit == V2);
    return is_known ? (enum version)digit : NO_VERSION;
}

struct bytes {
    const uint8_t *at;
    const uint8_t *end;
};

static uint64_t take_big_endian(struct bytes *from, int size)
{
    uint64_t value = 0;
    while (size-- > 0 && from->at < from->end)
        value = value << 8 | *from->at++;
    return value;
}

/* LEB128, except that a ninth byte holds eight bits, and then ZigZag. */
static int64_t take_varint(struct bytes *from)
{
    uint64_t bits = 0;
    for (int i = 0; i < LONGEST_VARINT_BYTES && from->at < from->end; i++) {
        uint8_t byte = *from->at++;
        bits |= (uint64_t)(i + 1 < LONGEST_VARINT_BYTES ? byte & 0x7f : byte) << (7 * i);
        if (byte < 0x80)
            break;
    }
    return (int64_t)(bits >> 1) ^ -(int64_t)(bits & 1);
}

/* It stops at the first byte that is no digit, and zlib's checksum finds what that cuts off. */
static size_t from_base64(const char *text, uint8_t *bytes)
{
    static const char digits[] = BASE64_DIGITS;
    size_t size = 0;
    uint32_t group = 0;
    unsigned bits = 0;
    for (const char *digit; *text && (digit = strchr(digits, *text)); text++) {
        group = group << 6 | (uint32_t)(digit - digits);
        if ((bits += 6) >= 8)
            bytes[size++] = (uint8_t)(group >> (bits -= 8));
    }
    return size;
}

static const char *take_counts(struct bytes *from, struct encoding encoding, int64_t unit_ns,
                               iolat_hist *hist)
{
    int sub_bits = encoding.sub_bits;
    struct bucket_filler filler = {.hist = hist};
    for (int64_t index = 0; from->at < from->end;) {
        int64_t count = encoding.count_bytes ? (int64_t)take_big_endian(from, encoding.count_bytes)
                                             : take_varint(from);
        int64_t doublings = max64(0, (index >> sub_bits) - 1);
        int64_t width_bits = doublings + encoding.step_bits;
        if (count < INT32_MIN || width_bits + sub_bits + 1 > 62 ||
            (count > 0 && INT64_C(1) << (width_bits + sub_bits + 1) > INT64_MAX / unit_ns))
            return "its histogram has a value past 2^62 ns";
        int64_t low = (index - (doublings << sub_bits)) << width_bits;
        if (count > 0 && !fill_bucket(&filler, low * unit_ns,
                                      (low + (INT64_C(1) << width_bits) - 1) * unit_ns, count))
            return "the total passes 2^63";
        index += count < 0 ? -count : 1;
    }
    finish_buckets(&filler);
    return NULL;
}

static const char *take_histogram(struct bytes from, int64_t unit_ns, iolat_hist **hist)
{
    static const int sub_bits_by_digits[] = {0, 4, 7, 10, 14, 17};
    uint64_t cookie = take_big_endian(&from, 4);
    enum version version = version_of(cookie);
    bool is_whole = from.end - from.at >= HEADER_BYTES - (version == V0 ? 12 : 4);
    uint64_t size = version == V0 ? 0 : take_big_endian(&from, 4);
    take_big_endian(&from, version == V0 ? 0 : 4); /* an offset, which the counts are without */
    uint64_t digits = take_big_endian(&from, 4);
    uint64_t lowest = take_big_endian(&from, 8);
    take_big_endian(&from, 8); /* the highest value that it could hold */
    take_big_endian(&from, 8); /* V0's total count, or a scale for histograms of doubles */
    if (!is_whole || version == NO_VERSION || size > (uint64_t)(from.end - from.at) ||
        digits >= LENGTH(sub_bits_by_digits) || !lowest)
        return damaged;
    from.end = version == V0 ? from.end : from.at + size;
    struct encoding encoding = {version == V2 ? 0 : (int)(cookie >> 4 & 0xf),
                                sub_bits_by_digits[digits], 63 - __builtin_clzll(lowest)};
    *hist = dense_new(iolat_layout_make((int)min64(encoding.sub_bits, IOLAT_PRECISE_SUB_BITS), 1,
                                        IOLAT_LAYOUT_PRECISE.ceiling_ns));
    return take_counts(&from, encoding, unit_ns, *hist);
}

const char *hdr_decode(const char *text, int64_t unit_ns, iolat_hist **hist)
{
    uint8_t *packed = must(malloc(strlen(text) + 1));
    struct bytes from = {packed, packed + from_base64(text, packed)};
    uint64_t cookie = take_big_endian(&from, 4);
    take_big_endian(&from, 4);
    /* zlib packs at most 1,032 bytes into one. */
    uLongf size = (uLongf)min64(MOST_DECODED_BYTES, (from.end - from.at + 1) * 1032);
    uint8_t *plain = must(malloc(size));
    const char *problem = NULL;
    *hist = NULL;
    /* A wrapper's cookie is one more than that of what it holds. */
    if (version_of(cookie - 1) == NO_VERSION)
        problem = "it has no compressed HdrHistogram of integers";
    else if (uncompress(plain, &size, from.at, (uLong)(from.end - from.at)) != Z_OK)
        problem = size == MOST_DECODED_BYTES ? "its histogram passes the limit of 8 MiB" : damaged;
    else
        problem = take_histogram((struct bytes){plain, plain + size}, unit_ns, hist);
    if (problem)
        iolat_hist_free(*hist);
    free(plain);
    free(packed);
    return problem;
}

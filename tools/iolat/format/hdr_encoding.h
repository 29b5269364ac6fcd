/* HdrHistogram's encoding, compressed and in base 64, which its logs have on each line. */
#ifndef FORMAT_HDR_ENCODING_H
#define FORMAT_HDR_ENCODING_H

#include "model/hist.h"

/* Of V2, which iolat writes. It reads V0 and V1 too. */
enum {
    ENCODING_COOKIE = 0x1c849313,
    COMPRESSION_COOKIE = 0x1c849314,
    HEADER_BYTES = 40,
    WRAPPER_BYTES = 8,
    LONGEST_VARINT_BYTES = 9
};

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#define HIGHEST_NS ((INT64_C(1) << 62) - 1)

/* Returns NULL and a histogram to free, or what is wrong with the text. */
const char *hdr_decode(const char *text, int64_t unit_ns, iolat_hist **hist);

#endif

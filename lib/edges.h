/* Bucket edges, inline, for the loops that go through a histogram's buckets. */
#ifndef LIB_EDGES_H
#define LIB_EDGES_H

#include <iolat/layout.h>

/* As iolat_layout_low_ns. */
IOLAT_PRIVATE int64_t low_edge_ns(iolat_layout layout, size_t index)
{
    if (index == 0)
        return 0;
    unsigned bits = (unsigned)layout.sub_bits;
    size_t raw = index + iolat_private_log_linear((uint64_t)layout.floor_ns - 1, bits);
    size_t exponent = raw >> bits ? (raw >> bits) - 1 : 0;
    return (int64_t)((uint64_t)(raw - (exponent << bits)) << exponent);
}

/* As iolat_layout_high_ns. */
IOLAT_PRIVATE int64_t high_edge_ns(iolat_layout layout, size_t index)
{
    if (index >= iolat_layout_index(layout, INT64_MAX))
        return IOLAT_OPEN_END;
    return low_edge_ns(layout, index + 1);
}

#endif

/* Bucket edges, and how layouts relate. */
#include "edges.h"

static bool is_power_of_two(int64_t value)
{
    return value > 0 && (value & (value - 1)) == 0;
}

bool iolat_layout_valid(iolat_layout layout)
{
    return layout.sub_bits >= 0 && layout.sub_bits <= IOLAT_MAX_SUB_BITS &&
           is_power_of_two(layout.floor_ns) && is_power_of_two(layout.ceiling_ns) &&
           layout.floor_ns < layout.ceiling_ns;
}

bool iolat_layout_equal(iolat_layout a, iolat_layout b)
{
    return a.sub_bits == b.sub_bits && a.floor_ns == b.floor_ns && a.ceiling_ns == b.ceiling_ns;
}

iolat_layout iolat_layout_common(iolat_layout a, iolat_layout b)
{
    return (iolat_layout){
        .sub_bits = a.sub_bits < b.sub_bits ? a.sub_bits : b.sub_bits,
        .floor_ns = a.floor_ns > b.floor_ns ? a.floor_ns : b.floor_ns,
        .ceiling_ns = a.ceiling_ns < b.ceiling_ns ? a.ceiling_ns : b.ceiling_ns,
    };
}

size_t iolat_layout_buckets(iolat_layout layout)
{
    return iolat_layout_index(layout, INT64_MAX) + 1;
}

int64_t iolat_layout_low_ns(iolat_layout layout, size_t index)
{
    return low_edge_ns(layout, index);
}

int64_t iolat_layout_high_ns(iolat_layout layout, size_t index)
{
    return high_edge_ns(layout, index);
}

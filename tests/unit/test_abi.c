/* What callers compile in. A change here needs a new IOLAT_ABI, and with it a new soname. */
#include "unit.h"

#include <iolat/iolat.h>

#include <stdio.h>

#define AT(type, field, offset) assert_int_equal(offsetof(type, field), offset)

TEST(the_layouts_are_those_of_abi_1)
{
    typedef struct iolat_private_writer writer;
    typedef struct iolat_private_cell cell;
    assert_int_equal(IOLAT_ABI, 1);
    const size_t sizes[][2] = {
        {sizeof(iolat_layout), 24},
        {sizeof(iolat_hist), 104},
        {sizeof(iolat_summary), 48},
        {sizeof(iolat_range), 24},
        {sizeof(iolat_label), 16},
        {sizeof(iolat_labels), 264},
        {sizeof(iolat_registry), 104},
        {sizeof(iolat_op), 24},
        {sizeof(iolat_async), 40},
        {sizeof(iolat_thread), 24},
        {sizeof(iolat_entry), 64},
        {sizeof(iolat_flight), 64},
        {sizeof(iolat_slow), 328},
        {sizeof(iolat_errno_count), 16},
        {sizeof(cell), 264},
        {sizeof(struct iolat_private_link), 24},
        {sizeof(struct iolat_private_flight), 16},
    };
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        assert_int_equal(sizes[i][0], sizes[i][1]);
    AT(iolat_hist, window_width_ns, 8);
    AT(iolat_hist, owed_index, 16);
    AT(iolat_hist, owed_count, 24);
    AT(iolat_hist, sum_ns, 32);
    AT(iolat_hist, min_ns, 40);
    AT(iolat_hist, max_ns, 48);
    AT(iolat_hist, backward_steps, 56);
    AT(iolat_hist, layout, 72);
    AT(iolat_registry, switches, 0);
    AT(struct iolat_private_switches, resets, 4);
    AT(writer, chunk_limit, 20);
    AT(writer, registry, 24);
    AT(writer, clock, 32);
    AT(writer, base, 40);
    AT(writer, flight, 48);
    AT(writer, resets, 56);
    AT(writer, busy, 60);
    AT(writer, links_used, 62);
    AT(writer, links, 80);
    AT(struct iolat_private_link, due, 8);
    AT(struct iolat_private_link, window, 16);
    AT(struct iolat_private_flight, descriptor, 12);
    AT(cell, totals, 24);
    AT(cell, chunks, 56);
    AT(iolat_entry, hist, 40);
    AT(iolat_entry, errors, 56);
    AT(iolat_flight, age_ns, 40);
    AT(iolat_flight, fd, 56);
    AT(iolat_slow, latency_ns, 48);
    AT(iolat_slow, path, 72);
    AT(iolat_snapshot, lost, 48);
    AT(iolat_snapshot, host, 104);
    AT(iolat_snapshot, errno_count, 200);
}

TEST(the_headers_and_the_library_have_the_projects_version)
{
    char text[32];
    sprintf(text, "%d.%d.%d", IOLAT_VERSION_MAJOR, IOLAT_VERSION_MINOR, IOLAT_VERSION_PATCH);
    assert_string_equal(text, PROJECT_VERSION);
    assert_int_equal(iolat_version(), IOLAT_VERSION_NUMBER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_layouts_are_those_of_abi_1),
        cmocka_unit_test(the_headers_and_the_library_have_the_projects_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/*
 * Code written for PostgreSQL's instr_time, feeding the 16 buckets of pg_stat_io_histogram.
 *
 *     cc -O2 instr_time.c $(pkg-config --cflags --libs iolat)
 */
#include <iolat/instr_time.h>
#include <iolat/iolat.h>

#include <stdio.h>
#include <unistd.h>

int main(void)
{
    iolat_hist *sleeps = iolat_hist_new(IOLAT_LAYOUT_PG);
    if (!sleeps)
        return 1;

    instr_time total;
    INSTR_TIME_SET_ZERO(total);
    for (int i = 0; i < 20; i++) {
        instr_time start;
        instr_time took;
        INSTR_TIME_SET_CURRENT(start);
        usleep(500);
        INSTR_TIME_SET_CURRENT(took);
        INSTR_TIME_SUBTRACT(took, start);
        INSTR_TIME_ADD(total, took);
        iolat_hist_record(sleeps, INSTR_TIME_GET_NANOSEC(took));
    }

    char table[4096];
    iolat_format_table(table, sizeof table, sleeps, IOLAT_RANGES_PG, 0);
    printf("%s20 sleeps took %.3f ms\n", table, INSTR_TIME_GET_MILLISEC(total));
    iolat_hist_free(sleeps);
    return 0;
}

#include "cmd/commands.h"

#include "cmd/measurement.h"

static const struct command_help help = {
    .name = "iolat write",
    .operands = "TARGET",
    .about = "Time writes and their syncs, for 3 s unless told otherwise. Every write replaces\n"
             "a block that already holds data. TARGET is a directory, in which a temporary\n"
             "file is prepared, or, with --overwrite, a file or block device to destroy.\n",
    .examples = "  iolat write .\n"
                "  iolat write . --sync fdatasync                 write, fsync and commit times\n"
                "  iolat write . --block-size 1M --pattern sequential\n",
    .min_operands = 1,
    .max_operands = 1,
};

int cmd_write(int argc, char **argv)
{
    struct workload workload = workload_defaults();
    workload.writes = true;
    return measure_one(argc, argv, &help, workload);
}

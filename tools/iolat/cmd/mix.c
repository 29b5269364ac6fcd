#include "cmd/commands.h"

#include "cmd/measurement.h"

static const struct command_help help = {
    .name = "iolat mix",
    .operands = "TARGET",
    .about = "Time reads and writes together, for 3 s unless told otherwise. TARGET is a\n"
             "directory, in which a temporary file is prepared, or, with --overwrite, a file\n"
             "or block device to destroy.\n",
    .examples = "  iolat mix .\n"
                "  iolat mix . --read-percent 90 --engine io_uring --depth 16 --jobs 2\n",
    .min_operands = 1,
    .max_operands = 1,
};

int cmd_mix(int argc, char **argv)
{
    struct workload workload = workload_defaults();
    workload.reads = workload.writes = true;
    return measure_one(argc, argv, &help, workload);
}

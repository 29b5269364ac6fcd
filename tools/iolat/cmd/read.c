#include "cmd/commands.h"

#include "cmd/measurement.h"

static const struct command_help help = {
    .name = "iolat read",
    .operands = "TARGET",
    .about = "Time reads, for 3 s unless told otherwise. TARGET is a file or block device,\n"
             "which is only read, or a directory, in which a temporary file is prepared.\n",
    .examples = "  iolat read .                                   the disk under this directory\n"
                "  iolat read /dev/nvme0n1 --engine io_uring --depth 32\n"
                "  iolat read data.db --cache cold --block-size 8k\n"
                "  iolat read . --rate 1 --duration forever       a line a second, until Ctrl-C\n",
    .min_operands = 1,
    .max_operands = 1,
};

int cmd_read(int argc, char **argv)
{
    struct workload workload = workload_defaults();
    workload.reads = true;
    return measure_one(argc, argv, &help, workload);
}

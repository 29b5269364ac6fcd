#include "result/environment.h"

#include "util/file.h"

#include <sys/utsname.h>
#include <unistd.h>

struct result *result_begin(const char *command)
{
    struct utsname system;
    uname(&system);
    json_t *environment = must(json_pack(
        "{ss so so so sI ss}", "iolat", IOLAT_VERSION, "host", json_text(system.nodename), "kernel",
        json_text(system.release), "architecture", json_text(system.machine), "cpus",
        (json_int_t)sysconf(_SC_NPROCESSORS_ONLN), "clock", iolat_clock_name(iolat_clock_init())));
    json_take_text(environment, "kernel_clock_source",
                   read_first_line(CLOCKSOURCE_DIRECTORY "/current_clocksource"));
    json_take_text(environment, "cpu", read_field("/proc/cpuinfo", "model name"));
    char *governor = read_first_line("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    json_take_text(environment, "cpu_governor", governor ? governor : format("unknown"));

    struct result *result = result_new();
    result->started_unix_ns = wall_clock_ns();
    result_set(result, "command", json_text(command));
    result_set(result, "environment", environment);
    return result;
}

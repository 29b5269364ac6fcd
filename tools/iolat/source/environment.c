#include "source/environment.h"

#include "util/file.h"

#include <sys/utsname.h>
#include <unistd.h>

struct result *result_begin(const char *command)
{
    struct utsname system;
    uname(&system);
    char *governor = read_first_line("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    struct result *result = result_new();
    result->command = copy_text(command);
    result->environment = (struct environment){
        .iolat = copy_text(IOLAT_VERSION),
        .host = copy_text(system.nodename),
        .kernel = copy_text(system.release),
        .architecture = copy_text(system.machine),
        .cpus = WHOLE(sysconf(_SC_NPROCESSORS_ONLN)),
        .clock = copy_text(iolat_clock_name(iolat_clock_init())),
        .kernel_clock_source = read_first_line(CLOCKSOURCE_DIRECTORY "/current_clocksource"),
        .cpu = read_field("/proc/cpuinfo", "model name"),
        .cpu_governor = governor ? governor : copy_text("unknown"),
    };
    result->started_unix_ns = wall_clock_ns();
    return result;
}

/* The machine that a result was measured on. */
#ifndef SOURCE_ENVIRONMENT_H
#define SOURCE_ENVIRONMENT_H

#include "model/result.h"

#define CLOCKSOURCE_DIRECTORY "/sys/devices/system/clocksource/clocksource0"

/*
 * A result for a measurement that starts now, with the sections "command" and "environment": the
 * host, kernel, CPU, governor and clocks. What the machine hides is left out.
 */
struct result *result_begin(const char *command);

#endif

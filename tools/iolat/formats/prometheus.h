/* A result in Prometheus's text format. docs/prometheus.md lists the metrics. */
#ifndef FORMATS_PROMETHEUS_H
#define FORMATS_PROMETHEUS_H

#include "result/result.h"

#include <stdio.h>

void write_prometheus(FILE *out, const struct result *result, iolat_ranges ranges);

#endif

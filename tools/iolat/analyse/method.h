/* The settings that make two workloads unlike, so that their latencies must not be added up. */
#ifndef ANALYSE_METHOD_H
#define ANALYSE_METHOD_H

#include "model/result.h"

/* Some of the settings, a bit for each. */
typedef unsigned settings;

/* 0 if the name is not a setting's. */
settings setting_named(const char *name);

/* Gives labels each setting of a series of the result, but those ignored and those it has. */
void method_add(struct labels *labels, const struct result *result, struct labels of_series,
                settings ignored);

/*
 * Of series that have all their settings as labels, those that must stay for the series to be told
 * apart, beside the ones that stay anyway.
 */
settings method_distinctions(const struct result *result, settings staying);

/* Takes all other settings out of the series' labels. */
void method_keep(struct result *result, settings staying);

/*
 * The settings that both state and that differ, as text to free, such as "cache (direct and warm)".
 * NULL if there are none. For two results that is of their commands, and of each part.
 */
char *label_differences(struct labels a, struct labels b);
char *method_differences(const struct result *a, const struct result *b, settings ignored);

#endif

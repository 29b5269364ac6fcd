/*
 * Adding results up, one at a time. Series of unlike workloads stay apart, with the settings that
 * differ as labels, unless the selection groups them. One result that is neither filtered nor
 * grouped comes out as it went in.
 */
#ifndef ANALYSE_MERGE_H
#define ANALYSE_MERGE_H

#include "analyse/method.h"
#include "analyse/select.h"

struct merger;

/* The selection must outlive the merger. Series that differ only in ignored settings are added. */
struct merger *merger_new(const struct selection *selection, settings ignored);

/*
 * Adds the selected series of a result, folding where layouts differ. Returns NULL, or why it
 * cannot: a total would overflow, or two layouts share no edge.
 */
const char *merger_add(struct merger *merger, const struct result *input);

/* The place in the sum of the series that one of an input's was added to. */
size_t merger_place(const struct merger *merger, const struct result *input, struct labels labels);

/* The settings that the sum's series need as labels. */
settings merger_distinctions(const struct merger *merger);

/* Frees the merger, and returns the sum. Its series have those settings as labels, and any shown.
 */
struct result *merger_finish(struct merger *merger, settings shown);

/* A new result of the series that a selection admits, by group. NULL where merger_add fails. */
struct result *result_select(const struct result *result, const struct selection *selection);

/*
 * A new result of a recording's or a trace's calls alone, added up over devices. NULL if the result
 * is neither, or has no calls or no devices.
 */
struct result *result_over_devices(const struct result *result);

/* As result_select, in place of a result that it takes over; or that one, if nothing is to change
 * or it fails. */
struct result *result_narrow(struct result *result, const struct selection *selection);

#endif

/* What the page says of a run beside its series: its slow operations, pauses and facts. */
#include "analyse/details.h"
#include "analyse/findings.h"
#include "analyse/unlisted.h"
#include "format/page.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static json_t *details_json(const struct operation *op)
{
    struct texts phrases = operation_details(op, IOLAT_TEXT_UTF8);
    json_t *json = shape_json(&texts_shape, &phrases);
    texts_clear(&phrases);
    if (op->path)
        json_array_insert_new(json, 0, json_text(op->path));
    if (op->kernel_function)
        json_array_append_new(json, json_sprintf("in %s", op->kernel_function));
    return json;
}

static json_t *operations_json(const struct result *result, struct operations list)
{
    json_t *json = must(json_array());
    for (size_t i = 0; i < list.count && i < MOST_PAGE_ROWS; i++) {
        const struct operation *op = &list.items[i];
        json_t *latency =
            json_sprintf("%s%s", op->began_before.value ? "over " : "",
                         op->latency_ns.known ? page_time(op->latency_ns.value).text : "?");
        json_array_append_new(json,
                              json_pack("{so so sI so sb so so}", "labels",
                                        shape_json(&labels_shape, &op->labels), "time",
                                        json_text(or_empty(op->time)), "length",
                                        (json_int_t)op->latency_ns.value, "latency", latency,
                                        "stall", is_stall(result, op), "details", details_json(op),
                                        "waits", shape_json(&waits_shape, &op->waits_ns)));
    }
    return json;
}

static json_t *unlisted_json(const struct result *result)
{
    json_t *json = must(json_array());
    struct unlisted_stalls stalls = unlisted_stalls_of(result, MOST_PAGE_ROWS);
    EACH(stall, stalls) {
        struct extent extent = extent_of_stall(stall);
        double from_ns = fmax(0, extent.from_ns);
        if (stall->interval)
            json_array_append_new(
                json, json_pack("{so sf sf so}", "labels",
                                shape_json(&labels_shape, &stall->series->labels), "start", from_ns,
                                "length", extent.to_ns - from_ns, "latency",
                                json_sprintf("%s%s", stall->is_rough ? "about " : "",
                                             page_time(stall->latency_ns).text)));
    }
    free(stalls.items);
    return json;
}

static json_t *pauses_json(struct pause_list pauses)
{
    json_t *json = must(json_array());
    for (size_t i = 0; i < pauses.count && i < MOST_PAGE_ROWS; i++) {
        int64_t ns = pauses.items[i].duration_ns.value;
        json_array_append_new(json, json_pack("{so sI ss}", "time",
                                              json_text(or_empty(pauses.items[i].time)), "length",
                                              (json_int_t)ns, "latency", page_time(ns).text));
    }
    return json;
}

/* The worst first. */
static json_t *verdicts_json(struct verdicts verdicts)
{
    struct table table =
        table_new(NULL, COLUMNS({"host", -1, NULL}, {"verdict", -1, NULL}, {"", -1, NULL}));
    for (int decision = DECISIONS; decision--;) {
        EACH(verdict, verdicts) {
            if ((int)verdict_decision(verdict) != decision)
                continue;
            table_add(&table, "%s", verdict->host ? verdict->host : "(no host)");
            table_add(&table, "%s", or_empty(verdict->outcome));
            table_add(&table, "%s", decision == DECISION_PASS ? "" : or_empty(verdict->message));
        }
    }
    return page_table(table);
}

/* A sum has one only if all its hosts were held to the same. 0 for none. */
static int64_t threshold_ns(const struct result *result)
{
    const struct verdict *first =
        result->verdicts.count ? result->verdicts.items : &result->verdict;
    EACH(verdict, result->verdicts)
        if (verdict->threshold_ns.value != first->threshold_ns.value)
            return 0;
    return max64(first->threshold_ns.value, 0);
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && same_text(text + strlen(text) - strlen(end), end);
}

/* Its name, which has those of the objects around it too, says what a number is. */
static json_t *fact_json(const char *name, json_t *value)
{
    int64_t whole = json_integer_value(value);
    if (json_is_integer(value) && strstr(name, "_ns") && !strstr(name, "unix"))
        return json_string(page_time(whole).text);
    if (json_is_integer(value) && whole >= 0 &&
        (ends_with(name, "size") || ends_with(name, "_bytes") || ends_with(name, "alignment")))
        return json_string(size_words(whole).text);
    if (json_is_number(value) && ends_with(name, "_per_s"))
        return json_string(number_words(json_number_value(value)).text);
    /* JavaScript would round a seed. */
    if (json_is_integer(value))
        return json_sprintf("%" PRId64, whole);
    return json_is_real(value) ? json_sprintf("%g", json_real_value(value)) : json_incref(value);
}

/* NOLINTNEXTLINE(misc-no-recursion): its depth is limited */
static void add_facts(json_t *rows, const char *name, json_t *value, int depth)
{
    const char *key;
    json_t *member;
    if (json_array_size(rows) >= MOST_PAGE_ROWS)
        return;
    if (!json_is_object(value) || depth > 3) {
        json_array_append_new(rows, json_pack("[oo]", json_text(name), fact_json(name, value)));
        return;
    }
    json_object_foreach(value, key, member) {
        char *path = format("%s%s%s", name, name[0] ? " " : "", key);
        add_facts(rows, path, member, depth + 1);
        free(path);
    }
}

static void add_sheet(json_t *sheets, const char *title, const char *part, json_t *section)
{
    json_t *rows = must(json_array());
    char *whole_title = format("%s%s%s", title, part ? ": " : "", or_empty(part));
    add_facts(rows, "", section, 0);
    if (json_array_size(rows) && json_array_size(sheets) < MOST_PAGE_ROWS)
        json_array_append_new(sheets, json_pack("[oO]", json_text(whole_title), rows));
    free(whole_title);
    json_decref(rows);
}

/* Each section that has no place of its own, known or not; and each part of a workload. */
static json_t *sheets_json(const struct result *result)
{
    static const char *const placed[] = {"command", "slowest",  "unfinished", "pauses",
                                         "verdict", "verdicts", "findings",   "warnings",
                                         "merged",  "origins",  "clock",      "bench"};
    json_t *sections = shape_json(&sections_shape, result);
    json_t *sheets = must(json_array());
    for (size_t i = 0; i < LENGTH(placed); i++)
        json_object_del(sections, placed[i]);
    json_t *workload = json_object_get(sections, "workload");
    json_t *parts = json_incref(json_object_get(workload, "parts"));
    json_object_del(workload, "parts");
    const char *name;
    json_t *section;
    json_object_foreach(sections, name, section)
        add_sheet(sheets, name, NULL, section);
    json_object_foreach(parts, name, section)
        add_sheet(sheets, "workload", name, section);
    json_decref(parts);
    json_decref(sections);
    return sheets;
}

json_t *page_run(const struct result *result)
{
    const char *subject = result->trace.subject ? result->trace.subject : result->target.path;
    if (result->program.arguments.count)
        subject = result->program.arguments.items[0];
    return must(json_pack(
        "{so so so ss sI sI so so so sI so so so}", "command", json_text(or_empty(result->command)),
        "subject", json_text(or_empty(subject)), "host",
        json_text(or_empty(result->environment.host)), "started",
        result->started_unix_ns > 0 ? date_words(result->started_unix_ns).text : "", "merged",
        (json_int_t)result->merged.runs.value, "threshold", (json_int_t)threshold_ns(result),
        "slowest", operations_json(result, result->slowest), "unlisted", unlisted_json(result),
        "unfinished", operations_json(result, result->unfinished), "stuck",
        (json_int_t)result->unfinished.count, "pauses", pauses_json(result->pauses), "verdicts",
        verdicts_json(result->verdicts), "sheets", sheets_json(result)));
}

#include "analyse/method.h"

#include <stdlib.h>

/* The most telling come first. */
static const char *const names[] = {"preset", "engine",       "block_size", "rate",       "depth",
                                    "jobs",   "cache",        "pattern",    "sync",       "latency",
                                    "size",   "read_percent", "writes",     "sync_every", "beside"};

settings setting_named(const char *name)
{
    for (size_t i = 0; i < LENGTH(names); i++)
        if (strcmp(name, names[i]) == 0)
            return 1U << i;
    return 0;
}

static void add_settings(struct labels *labels, const struct workload_facts *workload,
                         settings ignored)
{
    for (size_t i = 0; i < LENGTH(names); i++) {
        char *value = ignored >> i & 1 ? NULL : shape_fact(&workload_shape, workload, names[i]);
        labels_offer(labels, names[i], value);
        free(value);
    }
}

void method_add(struct labels *labels, const struct result *result, struct labels of_series,
                settings ignored)
{
    if (!shape_is_known(&workload_shape, &result->workload))
        return;
    const struct workload_facts *workload = result_workload(result, of_series);
    /* A temporary file is as large as time and space allowed, which differs from run to run. */
    if (same_text(result->target.kind, "directory") && !workload->size_asked.known)
        ignored |= setting_named("size");
    add_settings(labels, workload, ignored);
    if (workload->name)
        add_settings(labels, &result->workload, ignored);
}

static struct labels keeping(struct labels labels, settings staying)
{
    struct labels kept = {0};
    EACH_LABEL(label, labels)
        if (!(setting_named(label.name) & ~staying))
            labels_add(&kept, label.name, label.value);
    return kept;
}

/* All settings that both state and that differ; if there are none, one that only one states. */
static settings telling(struct labels a, struct labels b)
{
    settings stated = 0;
    settings any = 0;
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *values[] = {labels_get(a, names[i]), labels_get(b, names[i])};
        settings bit = same_text(values[0], values[1]) ? 0 : 1U << i;
        stated |= values[0] && values[1] ? bit : 0;
        any = any ? any : bit;
    }
    return stated ? stated : any;
}

settings method_distinctions(const struct result *result, settings staying)
{
    for (settings before = ~staying; before != staying;) {
        before = staying;
        struct keys LIST(struct labels) keys = {0};
        struct index index = {0};
        EACH(series, result->series) {
            struct labels key = keeping((*series)->labels, before);
            size_t twin = index_find(&index, key);
            if (twin != NOWHERE)
                staying |= telling((*series)->labels, result->series.items[twin]->labels);
            index_add(&index, key, keys.count);
            APPEND(keys, key);
        }
        EACH(key, keys)
            labels_clear(key);
        free(keys.items);
        index_clear(&index);
    }
    return staying;
}

void method_keep(struct result *result, settings staying)
{
    EACH(series, result->series) {
        struct labels kept = keeping((*series)->labels, staying);
        labels_clear(&(*series)->labels);
        (*series)->labels = kept;
    }
    result_reindex(result);
}

char *label_differences(struct labels a, struct labels b)
{
    char *text = NULL;
    EACH_LABEL(label, a) {
        const char *other = labels_get(b, label.name);
        if (other && strcmp(other, label.value) != 0)
            append_text(&text, "%s%s (%.40s and %.40s)", text ? ", " : "", label.name, label.value,
                        other);
    }
    return text;
}

static char *part_differences(const struct result *const results[2], const char *part,
                              settings ignored)
{
    struct labels of_series = LABELS("part", part);
    struct labels methods[2];
    for (size_t i = 0; i < 2; i++) {
        methods[i] = LABELS("command", results[i]->command);
        size_t bare = methods[i].size;
        method_add(&methods[i], results[i], of_series, ignored);
        /* An unpaced run states no rate. */
        labels_offer(&methods[i], "rate", methods[i].size > bare ? "none" : NULL);
    }
    char *text = label_differences(methods[0], methods[1]);
    labels_clear(&methods[0]);
    labels_clear(&methods[1]);
    labels_clear(&of_series);
    return text;
}

char *method_differences(const struct result *a, const struct result *b, settings ignored)
{
    const struct result *const results[] = {a, b};
    char *text = part_differences(results, NULL, ignored);
    EACH(part, a->workload.parts)
        text = text ? text : part_differences(results, part->name, ignored);
    return text;
}

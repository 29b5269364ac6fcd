/* Series, and the labels that name them. */
#include "format.h"

#include <errno.h>
#include <string.h>

/* The label whose name comes first after another name. Sorting so needs no memory. */
static const iolat_label *next_label(const iolat_label *labels, size_t count, const char *after)
{
    const iolat_label *next = NULL;
    for (const iolat_label *label = labels; label < labels + count; label++)
        if (label->name && label->value && strcmp(label->name, after) > 0 &&
            (!next || strcmp(label->name, next->name) < 0))
            next = label;
    return next;
}

/* Writes the stored form into zeroed text. Returns 0 or -errno. */
static int encode(const iolat_label *labels, size_t count, char text[IOLAT_LABELS_SIZE])
{
    if (count > IOLAT_MAX_LABELS)
        return -E2BIG;
    const char *after = "";
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        const iolat_label *label = next_label(labels, count, after);
        if (!label)
            return -EINVAL;
        if ((size_t)(end - text) + strlen(label->name) + strlen(label->value) + 3 >
            IOLAT_LABELS_SIZE)
            return -E2BIG;
        end = stpcpy(stpcpy(end, label->name) + 1, label->value) + 1;
        after = label->name;
    }
    return 0;
}

static uint32_t store_series(iolat_registry *registry, const char text[IOLAT_LABELS_SIZE])
{
    uint32_t offset = iolat_private_allocate(registry, sizeof(struct stored_series), FOR_SERIES);
    struct stored_series *series = at_offset(registry, offset, sizeof *series);
    if (!series)
        return 0;
    iolat_private_init_cell(&series->common, 0);
    memcpy(series->labels, text, IOLAT_LABELS_SIZE);
    return offset;
}

/* Everyone compares each series before the first free place, so no two can be added alike. */
int iolat_private_series(iolat_registry *registry, const iolat_label *labels, size_t count,
                         int most)
{
    char text[IOLAT_LABELS_SIZE] = "";
    int error = is_writable(registry) ? encode(labels, count, text) : -EACCES;
    if (error)
        return error;
    uint32_t *offsets = header_of(registry)->series;
    uint32_t ours = 0;
    for (int i = 0; i < IOLAT_MAX_SERIES; i++) {
        uint32_t offset = ACQUIRE(offsets[i]);
        if (!offset && i >= most)
            break;
        if (!offset) {
            ours = ours ? ours : store_series(registry, text);
            if (!ours)
                break;
            if (SWAP_IF(offsets[i], offset, ours))
                return i;
        }
        const struct stored_series *series = series_at(registry, (size_t)i);
        if (series && memcmp(series->labels, text, sizeof text) == 0)
            return i;
    }
    return -ENOSPC;
}

int iolat_registry_series(iolat_registry *registry, const iolat_label *labels, size_t count)
{
    return iolat_private_series(registry, labels, count, IOLAT_MAX_SERIES);
}

int iolat_registry_pg_series(iolat_registry *registry, const char *backend_type, const char *object,
                             const char *context, const char *io_type)
{
    iolat_label labels[] = {{"backend_type", backend_type},
                            {"object", object},
                            {"context", context},
                            {"io_type", io_type}};
    size_t count = 0;
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
        if (labels[i].value)
            labels[count++] = labels[i];
    return iolat_registry_series(registry, labels, count);
}

bool iolat_private_read_labels(const struct stored_series *series, char text[IOLAT_LABELS_SIZE],
                               iolat_labels *labels)
{
    const char *last = text + IOLAT_LABELS_SIZE - 1;
    memcpy(text, series->labels, IOLAT_LABELS_SIZE);
    labels->count = 0;
    if (*last)
        return false;
    for (const char *name = text; *name;) {
        const char *value = name + strlen(name) + 1;
        if (value > last || value + strlen(value) == last || labels->count == IOLAT_MAX_LABELS)
            return false;
        labels->items[labels->count++] = (iolat_label){name, value};
        name = value + strlen(value) + 1;
    }
    return true;
}

const char *iolat_labels_get(const iolat_labels *labels, const char *name)
{
    for (size_t i = 0; i < labels->count; i++)
        if (strcmp(labels->items[i].name, name) == 0)
            return labels->items[i].value;
    return NULL;
}

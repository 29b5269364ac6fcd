#include "source/registry/operations.h"

#include "util/file.h"
#include "util/units.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* Before this age, the descriptor may be on to another file by the time that we look. */
#define WORTH_A_PATH_NS (10 * MS)

struct labels labels_of(const iolat_labels *stored)
{
    static const char *const leading[] = {"backend_type", "object", "context"};
    struct labels labels = {0};
    for (size_t i = 0; i < LENGTH(leading); i++)
        labels_offer(&labels, leading[i], iolat_labels_get(stored, leading[i]));
    for (size_t i = 0; i < stored->count; i++) {
        char *name = as_utf8(stored->items[i].name);
        labels_offer(&labels, name, stored->items[i].value);
        free(name);
    }
    return labels;
}

static struct operation operation_of(const iolat_labels *labels, iolat_thread owner,
                                     int64_t unix_ns, int64_t latency_ns)
{
    return (struct operation){
        .labels = labels_of(labels),
        .time = copy_text(date_words(unix_ns).text),
        .latency_ns = WHOLE(latency_ns),
        .pid = {owner.pid > 0, owner.pid},
        .tid = {owner.pid > 0, owner.tid},
        .process = owner.pid > 0 ? as_utf8(owner.process) : NULL,
    };
}

/* Its ids may be of another pid namespace, so the name must fit too. */
static char *path_of(const iolat_flight *flight)
{
    if (flight->fd < 0 || flight->age_ns < WORTH_A_PATH_NS)
        return NULL;
    char target[PATH_MAX] = "";
    char *name = read_first_line("/proc/%d/comm", flight->owner.pid);
    char *link = format("/proc/%d/task/%d/fd/%d", flight->owner.pid, flight->owner.tid, flight->fd);
    bool found =
        same_text(name, flight->owner.process) && readlink(link, target, sizeof target - 1) > 0;
    free(name);
    free(link);
    return found ? as_utf8(target) : NULL;
}

static void add_slow(struct result *result, const iolat_slow *slow,
                     const struct selection *selection)
{
    struct operations *list = &result->slowest;
    if (list->count == IOLAT_SLOWEST &&
        slow->latency_ns <= list->items[IOLAT_SLOWEST - 1].latency_ns.value)
        return;
    struct operation operation =
        operation_of(slow->labels, slow->owner, slow->unix_ns, slow->latency_ns);
    operation.offset = slow->offset < 0 ? (struct whole){0} : WHOLE(slow->offset);
    operation.size = slow->result > 0 ? WHOLE(slow->result) : (struct whole){0};
    operation.error = slow->result < 0 ? copy_text(errno_words((int)-slow->result).text) : NULL;
    operation.path = slow->path[0] ? as_utf8(slow->path) : NULL;
    if (selection_admits_operation(selection, result, &operation))
        operations_rank(list, operation, IOLAT_SLOWEST);
    else
        shape_clear(&operation_shape, &operation);
}

void add_operations(struct result *result, const iolat_snapshot *snapshot,
                    const struct selection *selection)
{
    int64_t now_ns = wall_clock_ns();
    result->unfinished.items = grown(NULL, 0, sizeof(struct operation));
    for (size_t i = 0; i < snapshot->flight_count; i++) {
        const iolat_flight *flight = &snapshot->flights[i];
        struct operation operation =
            operation_of(flight->labels, flight->owner, now_ns - flight->age_ns, flight->age_ns);
        operation.count = WHOLE(flight->count);
        operation.path = path_of(flight);
        APPEND(result->unfinished, operation);
    }
    for (size_t i = 0; i < snapshot->slowest_count; i++)
        add_slow(result, &snapshot->slowest[i], selection);
}

#include "analyse/details.h"

#include "util/units.h"

#include <inttypes.h>

struct texts operation_details(const struct operation *operation, unsigned flags)
{
    struct texts phrases = {0};
    struct words size = size_words(operation->size.value);
    int64_t worth_telling_ns = operation->latency_ns.value / 10;
    if (operation->size.value && operation->offset.known)
        APPEND(phrases, format("%s at %" PRId64, size.text, operation->offset.value));
    else if (operation->size.value)
        APPEND(phrases, copy_text(size.text));
    else if (operation->offset.known && operation->path)
        APPEND(phrases, format("at %" PRId64, operation->offset.value));
    if (operation->pid.value)
        APPEND(phrases,
               format("%s[%" PRId64 "]", or_empty(operation->process), operation->pid.value));
    if (operation->error)
        APPEND(phrases, format("failed: %s", operation->error));
    if (operation->warmup.value)
        APPEND(phrases, copy_text("in the warm-up"));
    if (operation->cpu_wait_ns.value > worth_telling_ns)
        APPEND(phrases, format("waited up to %s for a CPU",
                               time_words_in(flags, operation->cpu_wait_ns.value).text));
    if (operation->paused_ns.value > worth_telling_ns)
        APPEND(phrases, format("process paused for %s",
                               time_words_in(flags, operation->paused_ns.value).text));
    return phrases;
}

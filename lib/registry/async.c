/* Many operations in flight: a thread keeps them in a list by age, and shows readers the oldest. */
#include "format.h"

static void show_oldest(writer *self)
{
    iolat_op oldest = self->oldest ? self->oldest->op : (iolat_op){.series = SIZE_MAX};
    iolat_private_show(self, IOLAT_PRIVATE_ASYNC, oldest.series, oldest.start);
}

static void count_others(writer *self, int change)
{
    if (!self->flights)
        return;
    uint32_t *others = &self->flights[IOLAT_PRIVATE_ASYNC].others;
    IOLAT_STORE(*others, IOLAT_LOAD(*others) + (uint32_t)change);
}

void iolat_async_begin(iolat_registry *registry, int series, iolat_async *async)
{
    *async = (iolat_async){.op = iolat_private_start(registry, series)};
    writer *self = async->op.writer;
    if (!self)
        return;
    async->forks = self->forks;
    async->older = self->newest;
    self->newest = async;
    if (async->older) {
        async->older->newer = async;
        count_others(self, 1);
    } else {
        self->oldest = async;
        show_oldest(self);
    }
}

static bool is_in_flight(const iolat_async *async)
{
    return async->op.writer && async->forks == async->op.writer->forks;
}

void iolat_async_cancel(iolat_async *async)
{
    writer *self = async->op.writer;
    if (!is_in_flight(async))
        return;
    async->op.writer = NULL;
    *(async->older ? &async->older->newer : &self->oldest) = async->newer;
    *(async->newer ? &async->newer->older : &self->newest) = async->older;
    if (self->oldest)
        count_others(self, -1);
    if (!async->older)
        show_oldest(self);
}

void iolat_async_end(iolat_async *async, int64_t result)
{
    iolat_op op = async->op;
    if (is_in_flight(async))
        iolat_private_record(op.writer, op.series, iolat_private_age_ns(op), result);
    iolat_async_cancel(async);
}

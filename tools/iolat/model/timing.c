#include "model/timing.h"

#define RECORD struct resolution
static const struct shape resolution_shape =
    SHAPE(SHAPE_RECORD, FIELD(name), FIELD(call_ns), FIELD(backward_steps),
          FIELD(worst_backward_ns), FIELD(claimed_ns), FIELD(smallest_step_ns), FIELD(mean_step_ns),
          FIELD(sigma_ns), FIELD(three_sigma_ns), FIELD(system_call_ns));
#undef RECORD

#define RECORD struct clock_loop
static const struct shape loop_shape =
    SHAPE(SHAPE_RECORD, FIELD(name), FIELD(count), FIELD(per_loop_ns), FIELD(cutoff_percent),
          NESTED(durations, LIST_OF(&wholes_shape)), FIELD(largest));
#undef RECORD

#define RECORD struct clock_choice
static const struct shape choice_shape =
    SHAPE(SHAPE_RECORD, FIELD(chosen), FIELD(reason), FIELD(kernel), FIELD(available), FIELD(hz),
          FIELD(drift_ppm));
#undef RECORD

#define RECORD struct clock_cores
static const struct shape cores_shape =
    SHAPE(SHAPE_RECORD, FIELD(compared), FIELD(backward_steps), FIELD(worst_backward_ns));
#undef RECORD

#define RECORD struct clock_cost
static const struct shape cost_shape =
    SHAPE(SHAPE_RECORD, FIELD(event_ns), FIELD(explain_million_rows_ns), FIELD(cached_read_ns));
#undef RECORD

#define RECORD struct clock_facts
const struct shape clock_shape =
    SHAPE(SHAPE_RECORD, NESTED(resolution, LIST_OF(&resolution_shape)), FIELD(priority), FIELD(cpu),
          NESTED(loop, &loop_shape), NESTED(source, &choice_shape), NESTED(cores, &cores_shape),
          NESTED(cost, &cost_shape));
#undef RECORD

#define RECORD struct bucket_cost
static const struct shape bucket_cost_shape =
    SHAPE(SHAPE_RECORD, FIELD(ns), FIELD(lower_quartile_ns), FIELD(upper_quartile_ns));
#undef RECORD

#define RECORD struct bucket_costs
static const struct shape costs_shape =
    SHAPE(SHAPE_RECORD, {"constant", offsetof(RECORD, inputs[0]), &bucket_cost_shape},
          {"uniform", offsetof(RECORD, inputs[1]), &bucket_cost_shape},
          {"two-humped", offsetof(RECORD, inputs[2]), &bucket_cost_shape});
#undef RECORD

#define RECORD struct bucket_function
static const struct shape function_shape =
    SHAPE(SHAPE_RECORD, FIELD(name), FIELD(buckets), FIELD(wrong_from_ns), FIELD(wrong_bucket),
          {"throughput", offsetof(RECORD, loops[0]), &costs_shape},
          {"latency", offsetof(RECORD, loops[1]), &costs_shape});
#undef RECORD

#define RECORD struct empty_loops
static const struct shape empty_loops_shape =
    SHAPE(SHAPE_RECORD, FIELD_AS("throughput", loops[0]), FIELD_AS("latency", loops[1]));
#undef RECORD

#define RECORD struct timing_method
static const struct shape method_shape =
    SHAPE(SHAPE_RECORD, FIELD(name), FIELD(added_ns), FIELD(low_ns), FIELD(high_ns),
          FIELD(added_percent), FIELD(lost_in_noise));
#undef RECORD

#define RECORD struct read_size
static const struct shape size_shape = SHAPE(SHAPE_RECORD, FIELD(block_size), FIELD(untimed_ns),
                                             NESTED(methods, LIST_OF(&method_shape)));
#undef RECORD

#define RECORD struct bench_facts
const struct shape bench_shape =
    SHAPE(SHAPE_RECORD, FIELD(name), NESTED(variants, LIST_OF(&function_shape)), FIELD(rounds),
          NESTED(empty_loop_ns, &empty_loops_shape), NESTED(sizes, LIST_OF(&size_shape)));
#undef RECORD

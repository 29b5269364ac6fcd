"""A simulated queue, to hold a sweep's response times against."""

import heapq
import random


def response_times(per_s, slots, service_ns, count=200_000):
    """Of Poisson arrivals at some slots, each with a fixed service time; in rising order."""
    draw = random.Random(1)
    free = [0.0] * slots
    now = 0.0
    times = []
    for _ in range(count):
        now += draw.expovariate(per_s / 1e9)
        done = max(now, free[0]) + service_ns
        heapq.heapreplace(free, done)
        times.append(done - now)
    return sorted(times)


def figures(times):
    """The mean, p50 and p99."""
    return sum(times) / len(times), times[len(times) // 2], times[len(times) * 99 // 100]


def figures_of(series):
    percentiles = series["percentiles_ns"]
    return series["sum_ns"] / series["count"], percentiles["50"], percentiles["99"]

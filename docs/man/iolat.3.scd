iolat(3)

# NAME

iolat - a cheap clock, and latency histograms

# SYNOPSIS

```
#include <iolat/iolat.h>

iolat_hist *reads = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
iolat_time start = iolat_now();
ssize_t n = pread(fd, page, sizeof page, offset);
iolat_hist_record(reads, iolat_elapsed_ns(start));
```

Compile and link with *pkg-config --cflags --libs iolat*.

# DESCRIPTION

The library never prints or exits. A failure is a negative errno, or NULL from a
constructor. Reading the clock and recording are inline: they allocate nothing,
take no lock and leave errno alone. Each inline function is also exported under
its own name. The headers state each function's full contract.

*iolat_version*() returns the *IOLAT_VERSION_NUMBER* of the loaded library.
<iolat/version.h> states what the ABI promises.

## The clock: <iolat/clock.h>

The source is chosen at first use, in at most 5 ms, and never changes.

*iolat_now*, *iolat_now_ordered*
	The time, in ticks. The ordered read waits for earlier instructions.

*iolat_elapsed_ns*, *iolat_between_ns*, *iolat_time_add_ns*
	Convert between ticks and nanoseconds.

*iolat_clock_init*, *iolat_clock_adopt*
	Choose the clock now, or take over the one that another process chose.

*iolat_clock_name*, *iolat_clock_hz*, *iolat_clock_reason*
	Describe the choice.

*iolat_clock_read*, *iolat_clock_between_ns*
	Use a given clock in place of the process's own.

<iolat/instr_time.h> adds PostgreSQL's *instr_time* and its macros.

## Layouts: <iolat/layout.h>

*IOLAT_LAYOUT_PRECISE* has buckets under 0.8% wide from 1 ns to 36 minutes.
*IOLAT_LAYOUT_PG* has 16, with edges at 8192 ns times a power of two.

*iolat_layout_make*, *iolat_layout_valid*, *iolat_layout_equal*, *iolat_layout_common*
	Make and relate layouts.

*iolat_layout_index*, *iolat_layout_buckets*, *iolat_layout_low_ns*, *iolat_layout_high_ns*
	Find a latency's bucket, and a bucket's edges.

## Histograms: <iolat/hist.h>

One thread at a time may change a histogram; any number may read it.

*iolat_hist_new*, *iolat_hist_copy*, *iolat_hist_reset*, *iolat_hist_free*
	Make, copy, empty and free one.

*iolat_hist_size*, *iolat_hist_init*
	Make one in the caller's memory.

*iolat_hist_record*
	Adds a latency. A negative one counts as 0, and as a backward step.

*iolat_hist_record_expected*
	Adds a latency, and those of the operations that it held back.

*iolat_hist_encode*, *iolat_hist_decode*
	Turn one into portable bytes, and back.

*iolat_hist_record_many*, *iolat_hist_restore*
	Rebuild one from saved buckets.

*iolat_hist_merge*, *iolat_hist_subtract*, *iolat_hist_fold*
	Add one to another, take an earlier copy away, or move to a coarser layout.

*iolat_hist_count*, *iolat_hist_summary*, *iolat_hist_layout*, *iolat_hist_bucket*, *iolat_hist_next*
	Read the totals and the buckets.

*iolat_hist_percentile*, *iolat_hist_percentiles*, *iolat_percentile_supported*
	A percentile, several in one pass, and whether there are enough samples to show it.

## Text: <iolat/table.h>

*iolat_hist_rows*
	Folds a histogram into ranges.

*iolat_format_table*, *iolat_format_range*, *iolat_format_duration*
	Write text into a buffer, as *snprintf*(3) does.

# ENVIRONMENT

*IOLAT_CLOCK*
	auto, monotonic, tsc or cntvct: overrides the choice of source.

# SEE ALSO

*iolat-registry*(3), *iolat*(1), *iolat-clock*(1)

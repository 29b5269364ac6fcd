iolat-compare(1)

# NAME

iolat-compare - show how latency changed, and fail on a regression

# SYNOPSIS

*iolat compare* [_option_]... _A_ _B_

# DESCRIPTION

Shows the histograms of _A_ and _B_ side by side, with the change in rate, p50,
p99, p99.9 and maximum. Each is anything that *iolat-report*(1) reads, or a
directory of repeated runs.

A gated percentile is a regression if it rose by its threshold, by more than the
sampling error, and by more than the runs vary: between them, or within each if
they are few. It is also a regression if _B_ lost 5% of its time to stalls, if
more of its operations failed, or if a run of _B_ failed or ended with an
operation stuck and no run of _A_ did. Making _B_ slower never improves the
verdict.

It passes only if every gate was judged, and holds. The verdict is undecided if
a rise is within the noise, the samples are too few, a series is on one side
only, a run of _B_ did not reach its end, or the two did different work. Another
engine or size of file is only warned of. About five runs a side, interleaved,
settle most rises that are within the noise.

Series with *measure=rested* are shown, and are a regression only if _B_ has two
operations or more, all ten times as slow as any of _A_ and by 10 ms.

# OPTIONS

*-t*, *--threshold* _percentile_=_percent_,...
	The percentiles to gate, and the rise that each may not reach. It replaces
	the default, *p50=10%,p99=50%*, and may be repeated.

*-g*, *--group-by* _label_,..., *--filter* _label_=_value_, *--ranges* _ranges_
	As for *iolat-report*(1).

*-f*, *--format* text|json, *--json*
	What to print. The default is text.

# EXIT STATUS

0 for a pass; 1 for a regression; 2 for wrong usage, a refused input or
no series in common; 3 if the output could not be written; 4 if the verdict
is undecided.

# EXAMPLES

```
iolat compare before.json after.json
iolat compare main/ branch/ --threshold p50=5%,p99.9=100%
```

# SEE ALSO

*iolat*(1), *iolat-report*(1)

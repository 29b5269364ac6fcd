iolat-compare(1)

# NAME

iolat-compare - show how latency changed, and fail on a regression

# SYNOPSIS

*iolat compare* [_option_]... _A_ _B_

# DESCRIPTION

Shows the histograms of _A_ and _B_ side by side, with the change in rate, p50,
p99, p99.9 and maximum. Each is anything that *iolat-report*(1) reads, or a
directory of repeated runs.

A gated percentile is a regression if it has 10 samples beyond it on both sides,
and rose by its threshold, by more than the sampling error, and by more than the
spread between repeated runs. It is also a regression if a run of _B_ failed or
ended with an operation stuck, and no run of _A_ did.

It warns when the two differ in workload, cache mode or method.

# OPTIONS

*-t*, *--threshold* _percentile_=_percent_,...
	The percentiles to gate, and the rise that each may not reach. It replaces
	the default, *p50=10%,p99=50%*, and may be repeated.

*-g*, *--group-by* _label_,..., *--filter* _label_=_value_, *--ranges* _ranges_
	As for *iolat-report*(1).

*-f*, *--format* text|json, *--json*
	What to print. The default is text.

# EXIT STATUS

0 for no regression; 1 for a regression; 2 for wrong usage, a refused input or
no series in common; 3 if the output could not be written; 4 if no gated
percentile has enough samples.

# EXAMPLES

```
iolat compare before.json after.json
iolat compare main/ branch/ --threshold p50=5%,p99.9=100%
```

# SEE ALSO

*iolat*(1), *iolat-report*(1)

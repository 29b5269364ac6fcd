iolat-compare(1)

# NAME

iolat-compare - show how latency changed, and fail on a regression

# SYNOPSIS

*iolat compare* [_option_]... _A_ _B_

# DESCRIPTION

Tells you whether latency got worse from _A_ to _B_. It shows their histograms
side by side, with the change in rate, p50, p99, p99.9 and maximum. Each side is
anything that *iolat-report*(1) reads, such as a directory of repeated runs.

A _gate_ is a percentile with a threshold for its rise. _B_ fails if:

- a gated percentile rose by its threshold, by more than the sampling error, and
  by more than the runs vary;
- _B_ lost 5% of its time to stalls;
- clearly more of its operations failed;
- a run of _B_ failed or ended with an operation stuck, and no run of _A_ did;
- _B_ has two or more operations with *measure=rested*, and each took ten times
  as long as the slowest of _A_, and 10 ms longer.

_B_ passes only if iolat could judge every gate, and all hold. The verdict is
undecided if a rise is within the noise, the samples are too few, a series is on
one side only, a run of _B_ did not reach its end, or the two sides did
different work. Another engine or size of file draws only a warning. Making _B_
slower never improves the verdict.

About five runs a side, taken in turns, settle most rises that are within the
noise.

# OPTIONS

*-t*, *--threshold* _percentile_=_percent_,...
	The percentiles to gate, and the rise that each may not reach. It replaces
	the default, *p50=10%,p99=50%*, and may be repeated.

*-g*, *--group-by* _label_,..., *--filter* _label_=_value_, *--ranges* _ranges_
	As for *iolat-report*(1).

*-f*, *--format* text|json|html, *--json*
	What to print. The default is text.

*-o*, *--output* _file_
	Also save the comparison in _file_. The end of its name picks the format:
	.html, .json or .txt.

# EXIT STATUS

0 for a pass; 1 for a regression; 2 for wrong usage, a refused input or
no series in common; 3 if the output could not be written; 4 if the verdict
is undecided.

# EXAMPLES

```
iolat compare before.json after.json --output comparison.html
iolat compare main/ branch/ --threshold p50=5%,p99.9=100%
```

# SEE ALSO

*iolat*(1), *iolat-report*(1)

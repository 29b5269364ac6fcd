iolat-bench(1)

# NAME

iolat-bench - measure what a latency histogram costs on this CPU

# SYNOPSIS

*iolat bench buckets* [_option_]...

*iolat bench overhead* [_option_]...

# DESCRIPTION

Shows what it would cost a program to time its I/O. Both benchmarks pin their
thread, warm up, give their contenders short turns in random order, and report
medians. Neither touches a disk.

*buckets*
	Compares bucket functions: a shift loop, 32-bit clz on microseconds and on
	nanoseconds, 64-bit clz, a linear and a binary search, and the library's
	two layouts. iolat checks each function's answers, and then times it on
	constant, uniform and two-humped latencies. One table is for independent
	calls, and one for calls that each wait for the previous answer. Figures are
	nanoseconds, less an empty loop, with half the interquartile range.

*overhead*
	Reads a file in memory in blocks of 8 kB and 128 kB: untimed, with totals
	only (as PostgreSQL's track_io_timing does), with the method of the
	pg_stat_io_histogram proposal, and with iolat. It reports the nanoseconds
	and percent that each adds, with a 95% interval, and says "lost in noise"
	when that includes zero. A control compares the untimed loop with itself.

# OPTIONS

*-d*, *--duration* _time_
	How long to measure; 3 s by default. At least 11 rounds are run.

*--cpu* _n_
	The CPU to run on. The default is the one it starts on.

*--all-series*
	Print a histogram of every series. By default a minor series gets only a row
	in a table.

*--ranges* *log2*|*pg*|*fine*|*ns*
	The rows of the histograms that *overhead* prints.

*--json*
	Print the result as JSON.

*-o*, *--output* _file_
	Save the result. The name picks the format, as in *iolat-report*(1).

# EXIT STATUS

0 when done; 2 for wrong usage; 3 if a function gave wrong answers, a read
failed, or the result cannot be saved; 128 plus the signal's number when
interrupted.

# SEE ALSO

*iolat*(1), *iolat-clock*(1)

iolat-clock(1)

# NAME

iolat-clock - say whether this machine's clock is cheap and can be trusted

# SYNOPSIS

*iolat clock* [_option_]...

# DESCRIPTION

Reads the clock in a loop on a pinned thread, as *pg_test_timing*(1) does, and
prints a histogram of the time between readings, the time per loop, and the
exact durations up to a cutoff.

It then compares ten clocks: the resolution that each claims, the steps that it
really takes, and the cost of a call, through the vDSO and as a system call. It
names the kernel's clock source and its own, checks the frequency of the CPU's
counter against the kernel's clock, and checks that time never runs backwards
between CPUs.

The verdict gives the cost of timing one event, its share of a cached 8 kB read,
what EXPLAIN ANALYZE would add to a million rows, and what to do about a slow
clock source.

# OPTIONS

*-d*, *--duration* _time_
	How long to read the clock. A bare number is seconds. The default is 3. The
	other measurements add about a second.

*-c*, *--cutoff* _percent_
	List exact durations until their running share reaches this. The default is
	99.99.

*--clock* _name_
	The clock to read for the duration: *fast* (*iolat_now*, the default),
	*ordered*, *monotonic*, *raw*, *coarse*, *realtime*, *boottime*, *process*,
	*thread* or *gettimeofday*. The names in the table work too.

*--cpu* _n_
	The CPU to run on. The default is the one it starts on.

*--priority* _n_
	Run at this SCHED_FIFO priority, from 1 to 99. It needs privilege, and
	keeps other work off that CPU meanwhile.

*--all-series*
	Print a histogram of every series. By default a minor series gets only a row
	in a table.

*--ranges* *log2*|*pg*|*fine*|*ns*
	The histogram's rows. The default is *ns*, doubling nanoseconds.

*--json*
	Print the result as JSON.

*-o*, *--output* _file_
	Save the result. The name picks the format, as in *iolat-report*(1).

*-?*, *-h*, *--help*; *-V*, *--version*
	Show the options, or the version.

# ENVIRONMENT

*IOLAT_CLOCK*
	*auto*, *tsc*, *cntvct* or *monotonic*: the source behind *iolat_now*.

# EXIT STATUS

0 if the clock is good; 1 if it is slow or coarse, drifts, or runs backwards; 2
for wrong usage, or a CPU or priority that is refused; 3 if the result cannot be
saved; 128 plus the signal's number when interrupted.

# SEE ALSO

*iolat*(1), *iolat-bench*(1), *clock_gettime*(2), *vdso*(7)

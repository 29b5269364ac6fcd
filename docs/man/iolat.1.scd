iolat(1)

# NAME

iolat - show storage latency as histograms

# SYNOPSIS

*iolat* [_option_]... [_target_]

*iolat* *read*|*write*|*mix* [_option_]... _target_

*iolat* _command_ [_option_]... [_argument_]...

# DESCRIPTION

With no command, *iolat* surveys _target_, by default the current directory:
pread, write with fdatasync, io_uring reads, a few operations after a rest, and
then a comparison of them. *read*, *write* and *mix* run one workload. The other
commands have their own pages, listed under SEE ALSO.

In a directory, iolat fills a temporary file, and leaves nothing behind even if
it is killed. A file or block device is written only with *--overwrite*, and
never while it is mounted or claimed. The survey only reads one.

A latency runs from just before the call that submits an operation until its
completion is first seen. Above depth 1, that includes queueing. Operations that
fail are counted by errno, and kept out of the histograms. After Ctrl-C or an
error, the result so far is still printed and saved.

Each run is held against what the process and the device counted. If over 5% of
direct or cold operations never reached a device, the heading says so and the
run has failed. A file system with no direct I/O is refused, unless it is in
memory.

# OPTIONS

Sizes take units that are powers of 1024, such as 4k, 8 kB or 1.5GiB. Times take
ns, us, ms, s, m, h or d; a bare time is seconds.

## The workload

The survey takes only *--block-size*, *--size* and *--cache* of these.

*--engine* sync|io_uring
	pread and pwrite (the default), or io_uring.

*--depth* _n_
	Operations in flight for each job, with io_uring: 1 to 4096.

*--jobs* _n_
	Threads: 1 to 256.

*--block-size* _size_
	Bytes an operation: 4 KiB by default, and at most 1 GiB.

*--size* _size_
	The working set. By default all of a file or device, or a temporary file
	of up to 1 GiB, as free space and 2.5 s of preparing allow.

*--pattern* random|sequential
	The order of the blocks; random by default.

*--cache* direct|warm|cold
	Use O_DIRECT (the default), read the working set into the page cache
	first, or evict it before each pass over it.

*--sync* none|fsync|fdatasync|dsync|osync
	Follow each write with that call, or open with O_DSYNC or O_SYNC.

*--sync-every* _n_
	Call fdatasync, or fsync if *--sync* names it, after every _n_ writes of a
	job. The writes and the syncs are timed apart, and there are no commits.

*--beside* checkpoint|scan
	Measure alone, and then beside a neighbour: bursts of buffered random writes,
	each ended by a sync, or large sequential direct reads. It works on a
	temporary file of its own, in the target's directory.

*--read-percent* _p_
	The share of reads in *mix*; 70 by default.

*--overwrite*
	Allow writes to destroy the contents of a file or device.

## The run

In the survey, these apply to each part.

*--duration* _time_|forever
	How long to measure; 3 s by default.

*--count* _n_
	The exact number of operations, over all jobs. Alone, it lifts the time
	limit; with *--duration*, the first one reached ends the run. The survey
	then tries nothing after a rest.

*--warmup* _time_
	Run unmeasured for this long first.

*--rate* _n_
	Start _n_ operations a second. Each type then has two series: response
	time, which includes the wait behind earlier operations, and service time.

*--interval* _time_
	Print a line this often. The default is every second if the rate is 10 or
	less or the run has no end, and otherwise never.

*--label* _label_=_value_
	Add this label to every series in the *--output* file, to tell it from other
	sources.

*--stall* _time_
	Report an operation as stuck at this age; 1 s by default.

*--top*
	Watch the run as *iolat-top*(1) does. *q* ends it, and prints its result.

*--seed* _n_
	Repeat the offsets of an earlier run, whose result has its seed.

## Output

*--ranges* log2|pg|fine|ns
	The rows of a histogram: doubling microseconds (the default), the 16 of
	pg_stat_io_histogram, each doubling in four, or doubling nanoseconds.

*--json*
	Print the result as JSON, alone, on standard output.

*-o*, *--output* _file_
	Keep the result in _file_, which is replaced whole every 5 s and at the end.
	Its name picks the format, as in *iolat-report*(1); the default is JSON.

*-h*, *--help*; *-V*, *--version*
	Show help, or the version.

# EXIT STATUS

*0*
	Done, or passed.

*1*
	A failed verdict, or a regression.

*2*
	Wrong usage, or a refused target or input file. Nothing was changed.

*3*
	The run met an error, or did not measure the disk.

*4*
	Too little evidence for a verdict.

When interrupted, iolat reports and then dies by the signal, which a shell shows
as 128 plus its number.

# ENVIRONMENT

*IOLAT_CLOCK*
	auto, monotonic, tsc or cntvct: overrides the choice of clock.

*NO_COLOR*
	If not empty, turns colour off. Outside a UTF-8 locale, output is ASCII.

# SEE ALSO

*iolat-wal*(1), *iolat-sweep*(1), *iolat-clock*(1), *iolat-bench*(1),
*iolat-record*(1), *iolat-trace*(1),
*iolat-top*(1), *iolat-report*(1), *iolat-compare*(1), *iolat-delayed-disk*(1),
*iolat*(3)

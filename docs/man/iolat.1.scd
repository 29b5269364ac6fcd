iolat(1)

# NAME

iolat - show storage latency as histograms

# SYNOPSIS

*iolat* [_option_]... [_target_]

*iolat* *read*|*write*|*mix* [_option_]... _target_

*iolat* _command_ [_option_]... [_argument_]...

# DESCRIPTION

*iolat* makes I/O on _target_, and shows how long each operation took. Its report
opens with findings, in sentences. Histograms follow, one for each main
_series_: a set of operations with the same labels, such as all reads.

With no command, it surveys _target_, by default the current directory. The
survey measures pread, write with fdatasync, io_uring reads, and a few
operations after a second of idleness. *read*, *write* and *mix* each run one
workload. The other commands have their own pages, listed under SEE ALSO.

In a directory, iolat fills a temporary file, and leaves nothing behind even if
it is killed. It writes to a file or block device only with *--overwrite*, and
never to a device that is mounted or claimed. The survey only reads a file or
device.

A latency runs from just before iolat submits an operation until it first sees
the completion. Above depth 1, that includes queueing. iolat counts failed
operations by errno, and keeps them out of the histograms. After Ctrl-C or an
error, it still prints and saves the result so far.

iolat checks each run against the kernel's counters for the process and the
device. If over 5% of direct or cold operations never reached a device, the
heading says so and the run fails. iolat refuses *--cache direct* on a file
system that has no direct I/O, unless that file system is in memory.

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
	The working set: how much of the target to use. The default is all of a file
	or device. A temporary file is up to 1 GiB, as free space and 2.5 s of
	filling allow.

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
	Measure alone, and then beside a second workload, the neighbour. A checkpoint
	makes bursts of buffered random writes, and syncs each burst. A scan makes
	large sequential direct reads. The neighbour has its own temporary file, in
	the target's directory.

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
	Start _n_ operations a second. iolat then times each in two ways. Service
	time runs from the submission. Response time also includes the wait behind
	earlier operations.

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

*--all-series*
	Print a histogram of every series. By default a minor series gets only a row
	in a table.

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

# EXAMPLES

```
iolat /var/lib/postgresql
iolat read /dev/nvme0n1 --engine io_uring --depth 32
iolat write . --sync fdatasync --output before.json
```

# SEE ALSO

*iolat-wal*(1), *iolat-sweep*(1), *iolat-clock*(1), *iolat-bench*(1),
*iolat-record*(1), *iolat-trace*(1),
*iolat-top*(1), *iolat-report*(1), *iolat-compare*(1), *iolat-delayed-disk*(1),
*iolat*(3)

iolat-record(1)

# NAME

iolat-record - latency histograms of an unmodified program

# SYNOPSIS

*iolat record* [_option_]... [*--*] _command_ [_argument_]...

# DESCRIPTION

Runs _command_, and reports the latency of its file I/O on standard error when
it ends. iolat preloads a library that times the calls to libc in every thread
and descendant: reads, writes, syncs, copies, streams, libaio and POSIX aio. The
library counts them in a _registry_, a set of histograms in shared memory. Each
series has the label *device*, and PostgreSQL's also have *backend_type* and
*object*.

If the command leaves processes running, the recording goes on. iolat keeps
*--output* up to date, and tells you how to watch with *iolat-top*(1).

The library cannot time static or setuid programs, raw system calls, page faults
or io_uring. So iolat compares what it saw with the kernel's counters. If it saw
under 90%, the report says PARTIAL, and gives the *iolat-trace*(1) command that
would see the rest.

Only its owner can open a registry. If root runs a _command_ that begins with
*runuser*(1), *su*(1) or *setpriv*(1), iolat gives the registry to the new user.
If the command changes user later, iolat cannot record the programs that this
user starts, and warns of that.

# OPTIONS

*--registry* _path_
	Record into this file, and keep it. It may replace a registry that nobody
	has open for writing. The default is a temporary one in memory, which is
	removed when the last recorded process ends.

*--registry-size* _size_
	The memory to reserve for the registry. The default is 32 MiB.

*--save-arguments*
	Put the arguments of _command_ in the result. They can hold passwords, so by
	default it has only the name.

*--json*
	Report as JSON, still on standard error.

*-o*, *--output* _file_
	Keep the result in _file_, which is replaced whole every 5 s and at the end.
	Its name picks the format, as in *iolat-report*(1); the default is JSON.

*--interval* _time_
	Print a line this often, on standard error, for each series that was busy.

*--label* _label_=_value_
	Add this label to every series in the *--output* file, to tell it from other
	sources.

*--stall* _time_
	Report a call as stuck at this age; 1 s by default, and never with *--json*.

*-g*, *--group-by* _label_,...
	Keep these labels, *io_type* and *measure*, and add up over the others.
	Besides the labels of the series there are *file*, *pid* and *process*.

*--filter* _label_=_value_, *--filter* _label_!=_value_
	Take only series with this value, or only those without it.

*--all-series*
	Print a histogram of every series. By default a minor series gets only a row
	in a table.

*--ranges* log2|pg|fine|ns
	Histogram rows: doubling microseconds (the default), the 16 of
	pg_stat_io_histogram, each doubling in four, or doubling nanoseconds.

*-h*, *--help*; *-V*, *--version*
	Show the help, or the version.

# ENVIRONMENT

The command gets *IOLAT_REGISTRY*, which is the registry's path, and an addition
each to *LD_PRELOAD* and *ASAN_OPTIONS*.

# EXIT STATUS

The command's status; 127 if it was not found, and 126 if it could not be run.
If a signal killed it, *iolat record* reports and then dies by that signal too.

If iolat fails before the command starts, the status is 2 for wrong usage or a
registry that cannot be made, and otherwise 3. It is also 3 if the command
succeeded but iolat could not save *--output*.

# EXAMPLES

```
iolat record --group-by process --output build.json -- make
iolat record --registry /dev/shm/pg -- pg_ctl start
```

# SEE ALSO

*iolat*(1), *iolat-top*(1), *iolat-trace*(1), *iolat-report*(1),
*iolat-registry*(3)

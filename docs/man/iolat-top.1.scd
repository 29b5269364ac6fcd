iolat-top(1)

# NAME

iolat-top - a live view of a registry of latency histograms

# SYNOPSIS

*iolat top* [_option_]... _registry_|_result_

*iolat top* [_option_]... *--pid* _n_,...|*--name* _name_|*--cgroup* _path_|*--device* _dev_|*--all*

# DESCRIPTION

Shows latency live. The screen has the rate, p50, p99 and maximum of each series
in the last interval, and the histogram of the selected series. It lists the
operations that are stuck in flight, with their age and process. p99 needs 1,000
operations in the interval.

A _registry_ is the shared file into which a program or *iolat-record*(1)
counts. A _result_ is the JSON *--output* of a run that is still going, which
saves it every 5 s.

In a pipe, *top* prints a line of _name_=_value_ pairs for each series in each
interval, and for each stuck operation. It stops when the registry is removed,
or the run ends.

# OPTIONS

*-p*, *--pid*; *--name*; *--cgroup*; *--device*; *--all*
	Trace these processes or this device, as in *iolat-trace*(1).

*-i*, *--interval* _time_
	The time between updates. The default is 1s.

*-n*, *--count* _n_
	Stop after this many intervals.

*--sort* rate|p50|p99|max|total|name
	The order of the rows. The default is rate.

*--stuck* _time_
	Show operations that have been in flight this long. The default is 100ms.

*--lines*
	Print lines, even on a terminal.

*-g*, *--group-by* _label_,...
	Keep these labels, *io_type* and *measure*, and add up over the others.
	Besides the labels of the series there are *pid* and *process*.

*--filter* _label_=_value_, *--filter* _label_!=_value_
	Take only series with this value, or only those without it.

*--ranges* log2|pg|fine|ns
	Histogram rows: doubling microseconds (the default), the 16 of
	pg_stat_io_histogram, each doubling in four, or doubling nanoseconds.

*-h*, *--help*; *-V*, *--version*
	Show the help, or the version.

# KEYS

*Up*, *Down*, *k*, *j*, *Page Up*, *Page Down*
	Select a series.

*s*
	Sort by the next column.

*g*
	Group by the next label, by process, by *io_type* alone, or not at all.

*i*
	Switch the histogram between the last interval and all since the reset.

*r*, then *y*
	Reset the registry, for every reader.

*q*
	Quit.

# EXIT STATUS

0 when done; 2 for wrong usage or a registry that cannot be read; 3 if the
output cannot be written; 128 plus the signal when interrupted.

# EXAMPLES

```
iolat top /dev/shm/pg
sudo iolat top --name mariadbd
```

# SEE ALSO

*iolat*(1), *iolat-record*(1), *iolat-report*(1), *iolat-registry*(3)

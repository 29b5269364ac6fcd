iolat-report(1)

# NAME

iolat-report - show, merge or convert latency histograms

# SYNOPSIS

*iolat report* [_option_]... [_input_]...

# DESCRIPTION

Shows measurements that already exist, adds them up, or writes them in another
format. An _input_ is a saved result, a registry, fio's JSON output, a latency
or histogram log of fio's, or an HdrHistogram log. For a directory, iolat reads
the files named \*.json. With *-* or no _input_, it reads standard input.

iolat adds up series that have the same labels and workload, exactly. A run that
is in several inputs counts once. Different workloads stay apart, labelled with
the settings that differ. iolat never adds across *io_type*, *measure* or
*layer*. If bucket layouts differ, it converts them to the coarser one, and
warns.

The elapsed time of a sum is the time during which any input was counting. So
consecutive runs add their times, and simultaneous runs add their rates.

Each series of a saved result, and all of any other JSON, may have up to 128 MiB,
5 million values and 2048 levels of nesting.

# OPTIONS

*-f*, *--format* text|json|csv|prometheus|hdr|html
	What to write. The default is text. With *--output*, it is what the name
	implies (.txt, .csv, .prom, .hlog, .hdr, .html), or else JSON.

*--json*
	The same as *--format json*.

*-o*, *--output* _file_
	Replace _file_ in one step, and print only warnings. It may not be an input
	or a registry.

*-g*, *--group-by* _label_,...
	Keep these labels, *io_type* and *measure*, and add up over the others.
	Besides a series' own labels there are a registry's *pid* and *process*,
	fio's *job*, and each field of the workload, target and environment, such
	as *block_size*, *device* and *host*.

*--filter* _label_=_value_, *--filter* _label_!=_value_
	Take only series with this value, or only those without it. Values for one
	label are alternatives; filters on different labels must all hold.

*--label* _label_=_value_
	Add this label to every series of the output, to tell it from other sources.

*--rows*
	Write the rows of the pg_stat_io_histogram proposal, as text or JSON. CSV
	always has these rows.

*--all-series*
	Print a histogram of every series. By default a minor series gets only a row
	in a table.

*--ranges* log2|pg|fine|ns
	The rows of a histogram: doubling microseconds, the proposal's 16, each
	doubling in four, or doubling nanoseconds. The default is *pg* for rows,
	*ns* for a result of *iolat clock*, *fine* for HTML, and otherwise *log2*.
	It also sets Prometheus's bounds.

*--interval* _time_
	Read the inputs and replace the output this often, until stopped. After the
	first round, an input that cannot be read leaves the last file in place.

# EXIT STATUS

0 when done, whatever the status of the runs; 2 for wrong usage or a refused
input; 3 if the output could not be written; 128 plus the signal that ended
*--interval*.

# EXAMPLES

```
iolat report fleet/ --group-by host --output fleet.html
iolat report /dev/shm/pg --rows --filter object=wal
iolat report /dev/shm/pg --interval 15 --output textfiles/pg.prom
fio --output-format=json+ job.fio | iolat report
```

# SEE ALSO

*iolat*(1), *iolat-compare*(1), *fio*(1)

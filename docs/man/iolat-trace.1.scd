iolat-trace(1)

# NAME

iolat-trace - a running program's storage latency, and its causes

# SYNOPSIS

*iolat trace* [_option_]... *--pid* _n_,...|*--name* _name_|*--cgroup* _path_|*--device* _dev_|*--all*

*iolat trace* [_option_]... [*--*] _command_...

# DESCRIPTION

Times every read, write and sync of a file, by system call, libaio or io_uring,
and major faults (*layer=call*), and what the block devices under those files
serve (*layer=device*). It says what the time went to: the device, the journal, a
lock, throttling, memory, a freeze, a server or the CPU.

It prints _tracing_ on standard error once it counts, and reports after
*--duration*, Ctrl-C or the end of the processes. It needs Linux 6.1 on x86-64
with BTF, and root or CAP_BPF with CAP_PERFMON.

# OPTIONS

*-p*, *--pid* _n_,...
	These processes, their threads, and their present and future descendants.

*--name* _name_
	The same for every process that now has this name.

*--cgroup* _path_
	A control group of version 2, and those under it; or a systemd unit, such as
	*etcd.service*. It is followed through restarts.

*--device* _dev_
	A block device and those under it, and no calls.

*--all*
	The whole machine.

*-d*, *--duration* _time_
	Stop after this long. A _command_ runs on.

*-g*, *--group-by* _label_,...
	Keep these labels, *io_type*, *layer* and *measure*. Naming *file*, *pid* or
	*process* splits the series by it.

*--filter* _label_=_value_, *--filter* _label_!=_value_
	Take only series with this value, or only those without it.

*--interval* _time_
	Print a line this often for each series that was busy.

*--label* _label_=_value_
	Add this label to every series in the *--output* file, to tell it from other
	sources.

*--stall* _time_
	Report an operation as stuck at this age; 1 s by default.

*--rows*
	Print the calls as the rows of pg_stat_io_histogram.

*--ranges* log2|pg|fine|ns; *--json*; *-o*, *--output* _file_
	As in *iolat*(1).

# EXIT STATUS

0, or that of the _command_. 2 if it cannot trace, with the cause. 3 if the result
cannot be saved. After a signal it reports, and then dies by it.

# ENVIRONMENT

*IOLAT_TRACE_DEBUG*
	If set, libbpf's messages are shown.

*IOLAT_TRACE_TRACEPOINTS*
	If set, fentry is not used. Attaching is then quicker, and calls dearer.

# SEE ALSO

*iolat*(1), *iolat-top*(1), *iolat-record*(1), *iolat-report*(1)

iolat-trace(1)

# NAME

iolat-trace - a running program's storage latency, and its causes

# SYNOPSIS

*iolat trace* [_option_]... *--pid* _n_,...|*--name* _name_|*--cgroup* _path_|*--device* _dev_|*--all*

*iolat trace* [_option_]... [*--*] _command_...

# DESCRIPTION

Times a program's storage I/O from inside the kernel, so you need not restart
the program. The series with *layer=call* hold its reads, writes and syncs,
whether by system call, libaio or io_uring, and its major page faults. The
series with *layer=device* hold all requests of the block devices under its
files.

For the calls, iolat also says where the time went: to the device, the journal,
a lock, throttling, memory, a frozen file system, a file server or the CPU.

iolat prints _tracing_ on standard error once it is counting. It reports after
*--duration*, after Ctrl-C, or when the processes end. It needs Linux 6.1 or
later on x86-64, with BTF. It also needs root, or CAP_BPF with CAP_PERFMON.

# OPTIONS

*-p*, *--pid* _n_,...
	These processes, their threads, and their present and future descendants.

*--name* _name_
	The same for every process that now has this name.

*--cgroup* _path_
	A control group of version 2, and those under it; or a systemd unit, such as
	*etcd.service*. iolat follows it through restarts.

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

*--all-series*; *--ranges* log2|pg|fine|ns; *--json*; *-o*, *--output* _file_
	As in *iolat*(1).

# EXIT STATUS

0, or that of the _command_. 2 if it cannot trace, with the cause. 3 if the result
cannot be saved. After a signal it reports, and then dies by it.

# ENVIRONMENT

*IOLAT_TRACE_DEBUG*
	If set, libbpf's messages are shown.

*IOLAT_TRACE_TRACEPOINTS*
	If set, iolat uses tracepoints in place of fentry. It then attaches more
	quickly, but slows every system call on the machine.

# EXAMPLES

```
sudo iolat trace --name postgres --duration 30
sudo iolat trace --pid 4711 --group-by file -o db.html
```

# SEE ALSO

*iolat*(1), *iolat-top*(1), *iolat-record*(1), *iolat-report*(1)

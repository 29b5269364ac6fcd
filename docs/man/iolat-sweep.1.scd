iolat-sweep(1)

# NAME

iolat-sweep - show a disk's latency against its load

# SYNOPSIS

*iolat sweep* [_option_]... _target_

# DESCRIPTION

Finds the most that _target_ can do, and then offers it loads from nearly idle
to past that limit. Operations arrive at random times, as from many users. A
sweep loads the disk fully, and lasts about 15 s on an SSD and 30 s on a slow
disk.

iolat prints a row for each load, or _step_, and a curve. It also gives the
_capacity_, which is the rate flat out; the _knee_, which is the highest load
before latency climbs steeply; and the _cap_, which says whether operations or
bytes a second are the limit.

At the end, iolat repeats an early step. If the disk's speed has changed, as
when its burst credit has run out, it warns *disk-changed*. After Ctrl-C, it
prints and saves the steps so far.

As in *iolat*(1), a directory gets a temporary file, and iolat writes to a file
or block device only with *--overwrite*.

# OPTIONS

*--over* rate|depth|jobs|block-size[=_value_,...]
	What to vary; the rate by default. Without values, the others double: depth
	up to 256, jobs up to 64, and the block size from 4 KiB to 1 MiB. Their steps
	run flat out, unless *--rate* is given.

*--workload* read|write|mix|wal
	The operations, as in the command of that name; read by default.

*--slo* _percentile_=_time_
	Find the highest load at which this percentile stays under this time, with
	95% confidence, as in p99=2ms.

*--duration* _time_
	The length of each step. By default it is 1 to 10 s, by the disk's speed.

*--depth* _n_, *--jobs* _n_, *--engine* sync|io_uring
	Over rate, these override what the sweep would choose.

It also takes the other options of the workload, the run and the output in
*iolat*(1), except *--count*. With *--beside*, the sweep runs alone and then
beside the neighbour, and the second is judged.

# EXIT STATUS

With *--slo*, 0 if some load keeps it, 1 if none does, and 4 if the steps could
not tell. Otherwise as in *iolat*(1).

# EXAMPLES

```
iolat sweep /var/lib/postgresql --output volume.html
iolat sweep . --slo p99=2ms --workload mix --block-size 8k
```

# SEE ALSO

*iolat*(1), *iolat-wal*(1), *iolat-report*(1), *iolat-compare*(1)

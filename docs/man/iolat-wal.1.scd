iolat-wal(1)

# NAME

iolat-wal - judge whether a disk is fit for a database's log

# SYNOPSIS

*iolat wal* [_option_]... _directory_

# DESCRIPTION

Commits to a temporary file in _directory_ as a database does to its log. A
commit is a write and a sync, and iolat prints histograms of all three. The disk
passes if all of these hold:

- Its commits are durable: the disk is not in memory, and the device counted
  their writes and flushes.
- 99% of a steady stream of commits would take less than *--threshold*, with 95%
  confidence. Time in which the disk stalled counts against it.
- A few commits, each after a second of idleness, also take less than that.

The commits run for 5 s, and the idle seconds add 3 s. If 5 s are too few to
tell, iolat goes on for up to 60 s, unless you give *--duration* or *--count*. A
disk that is clearly too slow fails after about a second, unless you give
*--count* or *--compare*.

# OPTIONS

*--preset* postgres|etcd
	8 kB pages over a segment that is already written (the default), or
	2,300-byte appends to a segment that is only allocated.

*--threshold* _time_
	The limit for the 99th percentile; 10 ms by default.

*--sync* fsync|fdatasync|dsync|osync
	The method to judge; fdatasync by default.

*--compare*
	Run the other three methods too, and show them side by side. As in
	*pg_test_fsync*(1), dsync and osync then add O_DIRECT.

*--beside* checkpoint|scan
	Commit alone, and then beside a neighbour, as in *iolat*(1). The verdict is on
	the second part, but a disk that fails alone fails too.

*--block-size* _size_
	Bytes a commit, in place of the preset's.

*--jobs* _n_
	Threads that commit at once, each to its own part of the segment. The preset
	etcd has only one.

It also takes *--engine*, *--size*, and the options of the run and of the output
in *iolat*(1).

# EXIT STATUS

0 for a pass, 1 for a fail, 4 if the run was too short to tell or iolat itself
was paused, and otherwise as in *iolat*(1). A run with errors has no verdict.

# EXAMPLES

```
iolat wal /var/lib/postgresql
iolat wal /var/lib/etcd --preset etcd --duration 1m
```

# SEE ALSO

*iolat*(1), *iolat-sweep*(1), *iolat-delayed-disk*(1)

iolat-wal(1)

# NAME

iolat-wal - judge whether a disk is fit for a database's log

# SYNOPSIS

*iolat wal* [_option_]... _directory_

# DESCRIPTION

Commits to a temporary file in _directory_ as a database does, and prints
histograms of the write, the sync and the whole commit. The disk passes if:

- its commits are durable: it is not in memory, and the device counted their
  writes and flushes;
- 99% of a steady stream of commits would take less than a threshold, with 95%
  confidence. That counts the time in which the disk stalled;
- a few commits, each after a second's rest, take less than that too.

The run takes 5 s, and goes on for up to 60 s if that cannot tell, unless
*--duration* or *--count* is given. A disk that is clearly too slow fails after
about a second, unless *--count* or *--compare* is given.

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
	Commit alone, and then beside a neighbour, as in *iolat*(1). The commits
	beside it are judged.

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

# SEE ALSO

*iolat*(1), *iolat-sweep*(1), *iolat-delayed-disk*(1)

iolat-wal(1)

# NAME

iolat-wal - judge whether a disk is fit for a database's log

# SYNOPSIS

*iolat wal* [_option_]... _directory_

# DESCRIPTION

Commits to a temporary file in _directory_ as a database does, for 5 s by
default, and prints histograms of the write, the sync and the whole commit. The
verdict says whether the 99th percentile of commits is under a threshold, with
95% confidence. A pass needs at least 299 commits. A disk that is clearly too
slow fails after about a second, unless *--count* or *--compare* is given.

# OPTIONS

*--preset* postgres|etcd
	8 kB pages over a segment that is already written (the default), or
	2,300-byte appends to a segment that is only allocated.

*--threshold* _time_
	The limit for the 99th percentile; 10 ms by default.

*--sync* fsync|fdatasync|dsync|osync
	The method to judge; fdatasync by default.

*--compare*
	Run the other three methods too, and show them side by side.

It also takes *--engine*, *--size*, and the options of the run and of the output
in *iolat*(1).

# EXIT STATUS

0 for a pass, 1 for a fail, 4 if the samples support neither, and otherwise as
in *iolat*(1). A run with errors has no verdict.

# SEE ALSO

*iolat*(1), *iolat-delayed-disk*(1)

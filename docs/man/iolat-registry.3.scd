iolat-registry(3)

# NAME

iolat-registry - labelled latency histograms in shared memory

# SYNOPSIS

```
#include <iolat/iolat.h>

iolat_registry *registry = iolat_registry_create("/dev/shm/engine", 0);
int reads = iolat_registry_series(registry,
                                  &(iolat_label){"io_type", "read"}, 1);

iolat_op op = iolat_begin(registry, reads);
ssize_t n = pread(fd, page, sizeof page, offset);
iolat_end(op, n);
```

Compile and link with the flags from *pkg-config --cflags --libs iolat*.

# DESCRIPTION

A registry is a set of latency histograms in shared memory. Each histogram, or
_series_, is named by labels. Any number of threads and processes can record
while others read, and none ever waits for another. A writer that is killed
loses at most the operation that it had in flight. Threads and forked children
need no setting up. The headers registry.h, record.h and snapshot.h give each
function's full contract.

## Registries

*iolat_registry_create*(_path_, _size_)
	Makes one in a file of mode 0600, or with a NULL _path_ in memory that only
	forked children share. A _size_ of 0 means 32 MiB.

*iolat_registry_open*(_path_, _access_)
	Opens a registry's file, with *IOLAT_READ*, *IOLAT_WRITE* or
	*IOLAT_WRITE_FOREVER*. The last is for a process that never closes the
	registry, and does not trust the other writers. It keeps a shared *flock*(2)
	on the file, and fails with *EPERM* if root opens another user's file.

*iolat_registry_init*(_memory_, _size_), *iolat_registry_attach*(_memory_, _size_, _access_)
	Make one in the caller's memory, and attach to that at any address.
	*IOLAT_READ_COPY* is for bytes that were copied out of a registry.

*iolat_registry_close*(_registry_)
	Gives up the handle. The counts, and any file, stay.

*iolat_registry_set_timing*(_registry_, _on_)
	Switches recording off or on, in every process.

*iolat_registry_reset*(_registry_)
	Makes every later snapshot count from now.

## Series

*iolat_registry_series*(_registry_, _labels_, _count_)
	Returns the number of the series with these labels, adding it if it is new.

*iolat_registry_pg_series*(_registry_, _backend_type_, _object_, _context_, _io_type_)
	The same with the labels of pg_stat_io, whose values are the macros that
	start with *IOLAT_BACKEND*, *IOLAT_OBJECT*, *IOLAT_CONTEXT* and *IOLAT_IO*.

## Recording

A _result_ is a count of bytes, or for an error -1 with _errno_ set, or a
negative _errno_. These functions leave _errno_ alone, and are safe in a signal
handler.

*iolat_begin*(_registry_, _series_), *iolat_end*(_op_, _result_), *iolat_cancel*(_op_)
	Time one operation on one thread, and show it while it is in flight.

*iolat_pread*, *iolat_pwrite*, *iolat_fsync*, *iolat_fdatasync*
	Take a _registry_ and a _series_, and then the arguments of the call. They
	return what it does, with its _errno_.

*iolat_async_begin*(_registry_, _series_, _async_), *iolat_async_end*(_async_, _result_), *iolat_async_cancel*(_async_)
	Time operations that may end in any order, on any thread, and in any process
	that has the registry open for writing.

*iolat_end_at*(_op_, _result_, _offset_, _path_), *iolat_async_end_at*(_async_, _result_, _offset_, _path_)
	End one, with the offset (or -1) and the path (or NULL) to keep if it is
	among its series' slowest.

*iolat_record*(_registry_, _series_, _latency_ns_, _result_)
	Records an operation that the caller timed.

## Reading

*iolat_snapshot_take*(_registry_, _split_), *iolat_snapshot_free*(_snapshot_)
	Copy the counts, as *IOLAT_TOTALS*, *IOLAT_BY_PROCESS* or *IOLAT_BY_THREAD*,
	with the operations in flight, the slowest ones, the errors by _errno_, and
	the time of the last reset.

*iolat_snapshot_visit*(_registry_, _split_, _visit_, _context_)
	The same, but call _visit_(_context_, _entry_) for each entry, and keep none.

*iolat_labels_get*(_labels_, _name_)
	Returns the value of one of an entry's labels, or NULL.

# ERRORS

Functions that return a pointer fail with NULL and set _errno_. The others
return a negative _errno_. *iolat_registry_strerror*(_error_) turns either into a phrase.

*EMEDIUMTYPE*, *ENODATA*, *EBADMSG*, *EPROTONOSUPPORT*
	It is no registry, or a truncated, a corrupt or a newer one.

*EEXIST*, *EBUSY*
	The path holds something else, or a registry that is open for writing.

*ESTALE*
	The file is a copy, or predates a reboot, and can only be read.

*ENOSPC*
	There is no room for the file, or for another series.

*ERANGE*
	The size is not between 64 KiB and 2047 MiB.

*EINVAL*, *E2BIG*
	A label's name is empty or repeated, or the labels are more than 16 or take
	more than 512 bytes.

*EACCES*
	The file is another user's, or the handle is for reading.

# SEE ALSO

*iolat*(3), *iolat-top*(1), *iolat-report*(1), *iolat-record*(1)

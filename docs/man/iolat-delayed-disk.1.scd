iolat-delayed-disk(1)

# NAME

iolat-delayed-disk - run a command on a scratch disk with a known delay

# SYNOPSIS

*iolat-delayed-disk* [_option_]... [*--*] _command_ [_argument_]...

# DESCRIPTION

Makes a sparse image file, a loop device over it, a dm-delay device over that,
and an ext4 file system on top. It then runs _command_, and removes all of them,
also after a failure or Ctrl-C. It touches no other device. It needs root, and a
kernel with device-mapper's *delay* target.

Every *{}* in an argument is replaced by the directory on which the disk is
mounted, and there must be at least one. The command runs in the current
directory, so a result saved there outlives the disk.

A signal sent to the script alone, and not to its process group as Ctrl-C is,
takes effect when the command ends. If a process still uses the disk then, the
disk is detached, and the kernel frees it when that process ends.

Kernels that time dm-delay with timer ticks round a delay up: at 250 ticks a
second, back-to-back operations with a delay of 2 ms take 8 ms each.

# OPTIONS

*--delay* _ms_
	The delay of reads, writes and flushes, in whole milliseconds, up to 60000.
	The default is 2.

*--read-delay* _ms_, *--write-delay* _ms_, *--flush-delay* _ms_
	The delay of one kind of request, in place of *--delay*. A sync pays for
	its writes and for a flush.

*--size* _size_
	The size of the disk, from 16M to 1024G. The default is 1G.

*-h*, *--help*
	Show the options.

# ENVIRONMENT

*TMPDIR*
	Where the image and the mount point are made; /var/tmp by default. The
	latency of that storage is added to the delay, above all to a flush's. A
	tmpfs adds the least, but *iolat wal* fails a disk that is kept in memory,
	whatever its speed.

*IOLAT_DM_NAME*, *IOLAT_LOOP_DEVICE*
	Set for the command: the name to give *dmsetup*(8), for instance to suspend
	the disk, and the device below it.

# EXIT STATUS

The command's status; 2 for wrong usage, or without root or device-mapper; 3 if
the disk could not be made; 128 plus the signal's number when interrupted.

# EXAMPLES

Reads with 2 ms of delay:

	sudo iolat-delayed-disk iolat read {}

A disk on which only flushes are slow:

	sudo iolat-delayed-disk --delay 0 --flush-delay 20 iolat wal {}

# SEE ALSO

*iolat*(1), *dmsetup*(8), *losetup*(8)

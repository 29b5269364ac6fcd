/*
 * The other ways to a file, for `iolat record`: `ways SCENE FILE`, where FILE has 4 MiB. Each scene
 * checks that it behaves as it would without the shim.
 */
#undef NDEBUG

#include "../../tools/preload/wrap.h"

#include <aio.h>
#include <assert.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/aio_abi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wchar.h>

// NOLINTBEGIN(bugprone-assert-side-effect)

enum {
    BLOCK = 4096,
    SIZE = 4 << 20,
};

static char *path;
static int file;
static _Alignas(BLOCK) char block[BLOCK];

static void streams(void)
{
    FILE *narrow = fopen(path, "r+");
    for (int i = 0; i < 20; i++)
        assert(fprintf(narrow, "line %d\n", i) > 0 && fflush(narrow) == 0);
    while (fread(block, 1, 100, narrow)) {
    }
    assert(fclose(narrow) == 0);
    FILE *wide = fopen(path, "a");
    assert(fwprintf(wide, L"wide\n") == 5 && fclose(wide) == 0);
    FILE *pipe = popen("head -c 3000000 /dev/zero", "r"); // NOLINT(cert-env33-c)
    while (fread(block, 1, 100, pipe)) {
    }
    assert(pclose(pipe) == 0);
}

static void syncs(void)
{
    char *mapped = mmap(NULL, 2 * (size_t)BLOCK, PROT_WRITE, MAP_SHARED, file, BLOCK);
    char *memory = mmap(NULL, BLOCK, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 3; i++)
        assert(msync(mapped + BLOCK, BLOCK, MS_SYNC) == 0);
    assert(msync(mapped, BLOCK, MS_ASYNC) == 0 && msync(memory, BLOCK, MS_SYNC) == 0);
    assert(syncfs(file) == 0 && fsync(open(dirname(path), O_RDONLY)) == 0);
}

static void copies(void)
{
    int ends[2];
    int64_t offsets[] = {0, BLOCK};
    assert(pipe(ends) == 0);
    assert(copy_file_range(file, &offsets[0], file, &offsets[1], BLOCK, 0) == BLOCK);
    assert(sendfile(ends[1], file, NULL, BLOCK) == BLOCK);
    assert(splice(ends[0], NULL, file, NULL, BLOCK, 0) == BLOCK);
    assert(syscall(SYS_sendfile, ends[1], file, NULL, BLOCK) == BLOCK);
    errno = EDOM;
    assert(fallocate(file, 0, 0, BLOCK) == 0 && posix_fallocate(file, 0, BLOCK) == 0);
    assert(posix_fallocate(file, -1, BLOCK) == EINVAL && errno == EDOM);
}

static void posix_aio(void)
{
    struct aiocb requests[8];
    struct aiocb *list[8];
    for (size_t i = 0; i < 8; i++) {
        requests[i] = (struct aiocb){.aio_fildes = file,
                                     .aio_lio_opcode = LIO_READ,
                                     .aio_buf = block,
                                     .aio_nbytes = BLOCK,
                                     .aio_offset = (off_t)i * BLOCK};
        requests[i].aio_sigevent.sigev_notify = SIGEV_NONE;
        list[i] = &requests[i];
    }
    assert(lio_listio(LIO_WAIT, list, 8, NULL) == 0 && aio_return(list[7]) == BLOCK);
    assert(aio_write(list[0]) == 0 && aio_suspend((const struct aiocb **)list, 1, NULL) == 0);
    assert(aio_error(list[0]) == 0 && aio_return(list[0]) == BLOCK);
    assert(aio_fsync(O_SYNC, list[0]) == 0);
    while (aio_error(list[0]) == EINPROGRESS)
        usleep(100);
}

static aio_context_t context;

static void *reap(void *unused)
{
    struct io_event events[8];
    assert(syscall(SYS_io_getevents, context, 8, 8, events, NULL) == 8);
    return unused;
}

/* The last is refused. */
static void kernel_aio(void)
{
    struct iocb requests[9];
    struct iocb *list[9];
    pthread_t reaper;
    for (size_t i = 0; i < 9; i++) {
        requests[i] = (struct iocb){.aio_fildes = (uint32_t)file,
                                    .aio_lio_opcode = i < 8 ? IOCB_CMD_PREAD : IOCB_CMD_PWRITE,
                                    .aio_buf = (uintptr_t)block,
                                    .aio_nbytes = BLOCK,
                                    .aio_reserved2 = i == 8};
        list[i] = &requests[i];
    }
    assert(syscall(SYS_io_setup, 16, &context) == 0 &&
           pthread_create(&reaper, NULL, reap, NULL) == 0);
    assert(syscall(SYS_io_submit, context, 9, list) == 8 && pthread_join(reaper, NULL) == 0);
}

static void sockets(void)
{
    int ends[2];
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && pwrite(file, block, 1, 0) == 1);
    for (int i = 0; i < 20000; i++)
        assert(write(ends[0], block, BLOCK) == BLOCK && read(ends[1], block, BLOCK) == BLOCK);
}

static void raw_calls(void)
{
    for (int i = 0; i < 1000; i++)
        assert(RAW_CALL(SYS_pwrite64, file, block, 1, 0, 0, 0, 0) == 1);
    usleep(200000);
}

static void mapped_reads(void)
{
    const volatile char *mapped = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, file, 0);
    assert(pread(file, block, BLOCK, 0) == BLOCK);
    for (size_t i = 0; i < SIZE; i += BLOCK)
        (void)mapped[i];
}

static void mapped_writes(void)
{
    char *mapped = mmap(NULL, BLOCK, PROT_WRITE, MAP_SHARED, file, 0);
    for (int i = 0; i < 100; i++) {
        mapped[0]++;
        assert(msync(mapped, BLOCK, MS_SYNC) == 0);
    }
}

// NOLINTEND(bugprone-assert-side-effect)

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"streams", streams},
                {"syncs", syncs},
                {"copies", copies},
                {"posix-aio", posix_aio},
                {"kernel-aio", kernel_aio},
                {"sockets", sockets},
                {"raw-calls", raw_calls},
                {"mapped-reads", mapped_reads},
                {"mapped-writes", mapped_writes}};
    for (size_t i = 0; argc == 3 && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(argv[1], ways[i].name) == 0) {
            file = open(path = argv[2], O_RDWR);
            ways[i].run();
            return 0;
        }
    }
    return 2;
}

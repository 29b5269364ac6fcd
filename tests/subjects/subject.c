/*
 * An unmodified program for `iolat record`: `subject SCENE FILE`. Each scene checks that it behaves
 * as it would without the shim, and prints how many calls it made on FILE.
 */
#undef NDEBUG
#undef _FILE_OFFSET_BITS

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-assert-side-effect)

static const char *path;
static int file;
static char buffer[16];
static long calls;

static void read_file(int fd, int times)
{
    for (int i = 0; i < times; i++)
        assert(pread(fd, buffer, 1, 0) == 1);
    __atomic_fetch_add(&calls, times, __ATOMIC_RELAXED);
}

/* By name, so that the compiler cannot choose another form. */
static void call_by_name(const char *name, const void *data, long count, long fourth, long fifth)
{
    ssize_t (*call)(int, const void *, long, long, long) = dlsym(RTLD_DEFAULT, name);
    errno = EDOM;
    if (call) {
        assert(call(file, data, count, fourth, fifth) == 8 && errno == EDOM);
        calls++;
    }
}

static void every_form(void)
{
    static const char *const plain[] = {"read", "pread", "pread64", "write", "pwrite", "pwrite64"};
    static const char *const vectored[] = {"readv",      "preadv",     "preadv64", "preadv2",
                                           "preadv64v2", "writev",     "pwritev",  "pwritev64",
                                           "pwritev2",   "pwritev64v2"};
    struct iovec parts[] = {{buffer, 3}, {buffer + 3, 5}};
    assert(dlerror() == NULL);
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        call_by_name(plain[i], buffer, 8, 0, 0);
    for (size_t i = 0; i < sizeof vectored / sizeof *vectored; i++)
        call_by_name(vectored[i], parts, 2, 0, 0);
    call_by_name("__read_chk", buffer, 8, sizeof buffer, 0);
    call_by_name("__pread_chk", buffer, 8, 0, sizeof buffer);
    call_by_name("__pread64_chk", buffer, 8, 0, sizeof buffer);
    assert(fsync(file) == 0 && fdatasync(file) == 0);
    assert(sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE) == 0);
    assert(pread(file, buffer, 1, -1) == -1 && errno == EINVAL);
    assert(read(-1, buffer, 1) == -1 && errno == EBADF);
    calls += 4;
}

static void *read_in_thread(void *unused)
{
    read_file(file, 500);
    return unused;
}

static void threads_and_forks(void)
{
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, read_in_thread, NULL);
    for (size_t i = 0; i < 4; i++) {
        if (fork() == 0) {
            read_file(file, 100);
            execl("/proc/self/exe", "subject", "killed", path, NULL);
            _exit(1);
        }
    }
    for (size_t i = 0; i < 4; i++)
        assert(pthread_join(threads[i], NULL) == 0 && wait(NULL) > 0);
    calls += 4 * (100 + 77);
}

static void killed(void)
{
    read_file(file, 77);
    raise(SIGKILL);
}

/* A descriptor that the shim knows as a file. */
static int known_file(void)
{
    int fd = open(path, O_RDONLY);
    read_file(fd, 1);
    return fd;
}

/* By a call that the shim does not wrap, so that only the close can have told it. */
static void reuse_unseen(int fd)
{
    int ends[2];
    assert(syscall(SYS_socketpair, AF_UNIX, SOCK_STREAM, 0, ends) == 0 && ends[0] == fd);
    assert(write(ends[0], "x", 1) == 1);
    close(ends[0]);
    close(ends[1]);
}

static void reuse(void)
{
    int fd = known_file();
    int ends[2];
    close(fd);
    reuse_unseen(fd);
    fclose(fdopen(known_file(), "r"));
    reuse_unseen(fd);
    syscall(SYS_close, known_file());
    reuse_unseen(fd);
    int (*close_between)(int, int, int) = dlsym(RTLD_DEFAULT, "close_range");
    void (*close_from)(int) = dlsym(RTLD_DEFAULT, "closefrom");
    if (close_between && close_from) {
        close_between(known_file(), -1, 0);
        reuse_unseen(fd);
        close_from(known_file());
        reuse_unseen(fd);
    }

    FILE *stream = freopen("/dev/zero", "r", fdopen(known_file(), "r"));
    assert(read(fileno(stream), buffer, 1) == 1);
    fclose(stream);

    assert(known_file() == fd && pipe(ends) == 0 && dup2(ends[1], fd) == fd);
    assert(write(fd, "x", 1) == 1 && dup3(file, fd, 0) == fd);
    read_file(fd, 1);
}

static void closed_unseen(void)
{
    int (*libc_close)(int) = dlsym(dlopen("libc.so.6", RTLD_LAZY), "close");
    int fd = known_file();
    int ends[2];
    assert(libc_close(fd) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && ends[0] == fd);
    assert(write(fd, "x", 1) == 1 && libc_close(fd) == 0 && known_file() == fd);
    assert(libc_close(fd) == 0 && pipe(ends) == 0 && ends[0] == fd);
    assert(write(ends[1], "x", 1) == 1 && read(fd, buffer, 1) == 1);
}

/* As with io_uring or inline assembly: neither the close nor, at last, the opening is seen. */
static void reused_unseen(void)
{
    long (*libc_syscall)(long, ...) = dlsym(dlopen("libc.so.6", RTLD_LAZY), "syscall");
    const struct itimerspec soon = {.it_value.tv_nsec = 20000000};
    int fd = known_file();
    assert(libc_syscall(SYS_close, fd) == 0 && timerfd_create(CLOCK_MONOTONIC, 0) == fd);
    assert(timerfd_settime(fd, 0, &soon, NULL) == 0 && read(fd, buffer, 8) == 8);
    assert(libc_syscall(SYS_close, fd) == 0 && fileno(fopen(path, "r")) == fd);
    read_file(fd, 3);
    assert(libc_syscall(SYS_close, fd) == 0 &&
           libc_syscall(SYS_timerfd_create, CLOCK_MONOTONIC, 0) == fd);
    assert(timerfd_settime(fd, 0, &(struct itimerspec){.it_value.tv_nsec = 500000000}, NULL) == 0);
    assert(read(fd, buffer, 8) == 8);
}

static void *write_to_own_descriptor(void *fd)
{
    assert(unshare(CLONE_FILES) == 0 && dup2(open("/dev/null", O_WRONLY), *(int *)fd) >= 0);
    assert(write(*(int *)fd, "x", 1) == 1);
    return NULL;
}

static void unshared(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, write_to_own_descriptor, &file);
    pthread_join(thread, NULL);
    read_file(file, 10);
}

static void not_storage(void)
{
    assert(read(open("/proc/self/stat", O_RDONLY), buffer, 1) == 1);
    assert(read(open("/dev/zero", O_RDONLY), buffer, 1) == 1);
    assert(read(open("/", O_RDONLY), buffer, 1) == -1 && errno == EISDIR);
    read_file(file, 1);
}

/* The child shares the shim's memory, but not the parent's descriptors. */
static void vforked(void)
{
    int null = open("/dev/null", O_WRONLY);
    read_file(file, 1);
    // NOLINTBEGIN(clang-analyzer-*)
    if (vfork() == 0)
        _exit(dup2(null, file) != file || write(file, "x", 1) != 1);
    // NOLINTEND(clang-analyzer-*)
    wait(NULL);
    read_file(file, 10);
}

static volatile sig_atomic_t handled;

static void read_in_handler(int signal_number)
{
    (void)signal_number;
    read_file(file, 1);
    handled++;
}

static void interrupted(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = read_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    while (handled < 1000)
        read_file(file, 1);
    signal(SIGALRM, SIG_IGN);
}

static void *read_when_cancelled(void *unused)
{
    read_file(file, 1);
    pthread_cancel(pthread_self());
    read_file(file, 1);
    return unused;
}

static void cancelled(void)
{
    pthread_t thread;
    void *outcome;
    pthread_create(&thread, NULL, read_when_cancelled, NULL);
    assert(pthread_join(thread, &outcome) == 0 && outcome == PTHREAD_CANCELED);
}

static void *read_for_ever(void *fd)
{
    assert(read(*(int *)fd, buffer, 1) < 0);
    return NULL;
}

static void cancelled_on_a_pipe(void)
{
    pthread_t thread;
    void *outcome;
    int ends[2];
    assert(pipe(ends) == 0 && pthread_create(&thread, NULL, read_for_ever, ends) == 0);
    read_file(file, 1000);
    usleep(20000);
    pthread_cancel(thread);
    assert(pthread_join(thread, &outcome) == 0 && outcome == PTHREAD_CANCELED);
}

static void *outlive_main_thread(void *main_thread)
{
    void *outcome;
    assert(pthread_join(*(pthread_t *)main_thread, &outcome) == 0 && outcome == PTHREAD_CANCELED);
    printf("%ld\n", calls);
    exit(0);
}

static void main_cancelled(void)
{
    static pthread_t main_thread;
    pthread_t thread;
    main_thread = pthread_self();
    read_file(file, 1);
    pthread_create(&thread, NULL, outlive_main_thread, &main_thread);
    read_when_cancelled(NULL);
    abort();
}

static void print_calls(void)
{
    printf("%ld\n", calls);
}

static void lone_cancelled(void)
{
    assert(atexit(print_calls) == 0);
    read_when_cancelled(NULL);
    abort();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {
        {"every-form", every_form},
        {"threads-and-forks", threads_and_forks},
        {"killed", killed},
        {"reuse", reuse},
        {"closed-unseen", closed_unseen},
        {"reused-unseen", reused_unseen},
        {"cancelled-on-a-pipe", cancelled_on_a_pipe},
        {"not-storage", not_storage},
        {"vforked", vforked},
        {"unshared", unshared},
        {"lone-cancelled", lone_cancelled},
        {"interrupted", interrupted},
        {"cancelled", cancelled},
        {"main-cancelled", main_cancelled},
    };
    assert(errno == 0 && argc == 3);
    path = argv[2];
    file = open(path, O_RDWR);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].run();
    printf("%ld\n", calls);
    return 0;
}

// NOLINTEND(bugprone-assert-side-effect)

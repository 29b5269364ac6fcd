#include "source/launch.h"

#include "util/terminal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* To the keeper: pass on a signal. Its value is the sender's pid, times 256, plus the signal. */
#define SIGNAL_REQUEST SIGRTMIN

/* A pipeline's last stages may end just after the command does, and are no daemons. */
#define GRACE_NS (100 * MS)

static sigset_t passed_signals(void)
{
    static const int passed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < LENGTH(passed); i++)
        sigaddset(&set, passed[i]);
    return set;
}

/* Or our own pipes and files would take their numbers, and get our messages. */
static void stand_in_for_closed_streams(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    close(fd);
}

void launch_prepare(struct launch *launch)
{
    stand_in_for_closed_streams();
    sigset_t held = passed_signals();
    sigaddset(&held, SIGNAL_REQUEST);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &held, &launch->original_mask);
}

/* Lets go of what others may wait on, such as a pipe, or want to unmount. */
static void detach(const char *name, const int kept[3])
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_NAME, name);
    DIR *open_files = chdir("/") == 0 ? opendir("/proc/self/fd") : NULL;
    for (struct dirent *entry; open_files && (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd != kept[0] && fd != kept[1] && fd != kept[2] && fd != dirfd(open_files))
            close(fd);
    }
    if (open_files)
        closedir(open_files);
}

static _Noreturn void be_janitor(const struct launch *launch, int keeper_alive)
{
    char nothing;
    setsid();
    detach("record-janitor", (int[]){keeper_alive, -1, -1});
    while (read(keeper_alive, &nothing, 1) < 0 && errno == EINTR) {
    }
    if (launch->clean_up)
        launch->clean_up(launch->context);
    _exit(EXIT_DONE);
}

static _Noreturn void be_command(const struct launch *launch, sighandler_t on_child, int failed)
{
    if (launch->before_exec)
        launch->before_exec(launch->context);
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &launch->original_mask, NULL);
    execvp(launch->argv[0], launch->argv);
    int status = errno == ENOENT ? 127 : 126;
    fail(status, "cannot run %s: %s", launch->argv[0], strerror(errno));
    _exit(write(failed, "", 1) == 1 ? status : EXIT_ERROR);
}

/*
 * A signal to the whole process group, such as Ctrl-C, reached the keeper too. It reached the
 * command unless that has made a group of its own, as timeout does.
 */
static void pass_on(int request, pid_t command)
{
    sigset_t one;
    siginfo_t own;
    sigemptyset(&one);
    sigaddset(&one, request % 256);
    if (sigtimedwait(&one, &own, &(struct timespec){0}) < 0 || own.si_pid != request / 256)
        kill(command, request % 256);
    else if (getpgid(command) == command)
        killpg(command, request % 256);
}

/* Reaps whatever has ended. Returns whether any child is left. */
static bool reap(pid_t command, int *command_status)
{
    int status;
    pid_t ended;
    while ((ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0)
        if (ended == command)
            *command_status =
                WIFSIGNALED(status) ? EXIT_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
    return ended == 0;
}

static void tend(const struct launch *launch, int64_t *due_ns)
{
    *due_ns = launch->tend ? launch->tend(launch->context) + monotonic_ns() : FOREVER;
}

/* Waits for a child to change or for a request, which it passes on if there is a command. */
static void wait_for_event(const struct launch *launch, pid_t command, int64_t *due_ns)
{
    sigset_t events;
    siginfo_t event;
    sigemptyset(&events);
    sigaddset(&events, SIGCHLD);
    sigaddset(&events, SIGNAL_REQUEST);
    int64_t left_ns = min64(*due_ns - monotonic_ns(), YEAR);
    if (left_ns <= 0)
        tend(launch, due_ns);
    else if (sigtimedwait(&events, &event,
                          &(struct timespec){left_ns / SECOND, left_ns % SECOND}) ==
                 SIGNAL_REQUEST &&
             event.si_code == SI_QUEUE && command)
        pass_on(event.si_value.sival_int, command);
}

static void wait_for_command(const struct launch *launch, pid_t command, struct ending *ending)
{
    int64_t due_ns = monotonic_ns() + 5 * MS;
    ending->status = -1;
    while ((ending->left_running = reap(command, &ending->status)) && ending->status < 0)
        wait_for_event(launch, command, &due_ns);
    for (int64_t waited_ns = 0; ending->left_running && waited_ns < GRACE_NS; waited_ns += 2 * MS) {
        nanosleep(&(struct timespec){.tv_nsec = 2 * MS}, NULL);
        ending->left_running = reap(0, &ending->status);
    }
}

static _Noreturn void be_keeper(const struct launch *launch, sighandler_t on_child, int report,
                                int keeper_alive)
{
    int failed[2];
    char nothing;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t command = pipe2(failed, O_CLOEXEC) == 0 ? fork() : -1;
    if (command < 0)
        _exit(fail(EXIT_ERROR, "cannot start a process: %s", strerror(errno)));
    if (command == 0)
        be_command(launch, on_child, failed[1]);
    close(failed[1]);
    struct ending ending = {.started = read(failed[0], &nothing, 1) == 0};
    detach("record-keeper",
           (int[]){report, keeper_alive, launch->kept_fd > 0 ? launch->kept_fd : -1});

    int64_t due_ns;
    wait_for_command(launch, command, &ending);
    setsid();
    tend(launch, &due_ns);
    bool reported = write(report, &ending, sizeof ending) == sizeof ending;
    while (reap(0, &ending.status))
        wait_for_event(launch, 0, &due_ns);
    if (ending.left_running)
        tend(launch, &due_ns);
    _exit(reported ? EXIT_DONE : EXIT_ERROR);
}

static int poll_timeout_ms(int64_t wait_ns)
{
    return wait_ns == PLEASE_STOP ? -1 : (int)(min64(wait_ns, 60 * SECOND) / MS + 1);
}

static struct ending wait_for_report(const struct launch *launch, pid_t keeper, int report,
                                     struct observer *observer)
{
    sigset_t passed = passed_signals();
    struct pollfd events[] = {{report, POLLIN, 0}, {signalfd(-1, &passed, SFD_CLOEXEC), POLLIN, 0}};
    struct signalfd_siginfo got;
    while (!events[0].revents) {
        struct pulse pulse = {monotonic_ns() - launch->began_ns, .length_ns = FOREVER};
        int64_t wait_ns = observer->attend(observer, &pulse);
        if (wait_ns == PLEASE_STOP && launch->may_leave) {
            close(events[1].fd);
            return (struct ending){.started = true, .left_running = true};
        }
        if (poll(events, LENGTH(events), poll_timeout_ms(wait_ns)) > 0 && events[1].revents &&
            read(events[1].fd, &got, sizeof got) == sizeof got)
            sigqueue(keeper, SIGNAL_REQUEST,
                     (union sigval){.sival_int = (int)(got.ssi_pid * 256 + got.ssi_signo)});
    }
    close(events[1].fd);

    struct ending ending;
    if (read(report, &ending, sizeof ending) == sizeof ending)
        return ending;
    return (struct ending){.status = fail(EXIT_ERROR, "lost track of the command")};
}

struct ending launch_run(struct launch *launch, struct observer *observer)
{
    int report[2];
    int keeper_alive[2];
    /* Were SIGCHLD ignored, the command's status would be thrown away. */
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    bool piped = pipe2(report, O_CLOEXEC) == 0 && pipe2(keeper_alive, O_CLOEXEC) == 0;
    pid_t janitor = piped ? fork() : -1;
    if (janitor == 0) {
        close(report[1]); /* even where /proc is hidden from detach */
        close(keeper_alive[1]);
        be_janitor(launch, keeper_alive[0]);
    }
    pid_t keeper = janitor > 0 ? fork() : -1;
    if (keeper == 0)
        be_keeper(launch, on_child, report[1], keeper_alive[1]);
    if (keeper < 0) {
        int status = fail(EXIT_ERROR, "cannot start a process: %s", strerror(errno));
        if (launch->clean_up)
            launch->clean_up(launch->context);
        return (struct ending){.status = status};
    }

    close(keeper_alive[0]);
    close(keeper_alive[1]);
    close(report[1]);
    launch->report = report[0];
    launch->began_ns = monotonic_ns();
    struct ending ending = wait_for_report(launch, keeper, report[0], observer);
    if (!ending.left_running) {
        close(report[0]);
        waitpid(keeper, NULL, 0);
        waitpid(janitor, NULL, 0);
    }
    return ending;
}

bool launch_follow(struct launch *launch, struct observer *observer)
{
    if (fork() != 0)
        return false;
    setsid();
    detach("record-saver", (int[]){launch->report, -1, -1});
    stand_in_for_closed_streams();
    for (struct pollfd keeper = {launch->report, POLLIN, 0}; !keeper.revents;) {
        struct pulse pulse = {monotonic_ns() - launch->began_ns, .length_ns = FOREVER};
        poll(&keeper, 1, poll_timeout_ms(observer->attend(observer, &pulse)));
    }
    return true;
}

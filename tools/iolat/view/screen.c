#include "view/screen.h"

#include "util/terminal.h"

#include <iolat/table.h>

#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

static struct termios original_modes;
static bool has_keys;
static bool entered;
static int signals = -1;
static char typed[64];

static void catch_signals(void)
{
    static const int caught[] = {SIGWINCH, SIGTSTP, SIGCONT, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < LENGTH(caught); i++)
        sigaddset(&set, caught[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signals = signalfd(-1, &set, SFD_CLOEXEC);
}

void screen_enter(void)
{
    if (signals < 0) {
        catch_signals();
        atexit(screen_leave); /* for running out of memory */
        has_keys = tcgetattr(STDIN_FILENO, &original_modes) == 0;
    }
    struct termios modes = original_modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    if (has_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    /* The alternate screen, with no cursor and no wrapping. */
    fputs(entered ? "" : "\033[?1049h\033[?25l\033[?7l", stdout);
    entered = true;
}

void screen_leave(void)
{
    if (!entered)
        return;
    entered = false;
    fputs("\033[?7h\033[?25h\033[?1049l", stdout);
    fflush(stdout);
    if (has_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &original_modes);
}

static int signal_event(bool may_suspend)
{
    struct signalfd_siginfo got;
    if (read(signals, &got, sizeof got) != sizeof got || got.ssi_signo == SIGWINCH)
        return EVENT_REDRAW;
    if (got.ssi_signo != SIGTSTP && got.ssi_signo != SIGCONT)
        return EVENT_SIGNAL + (int)got.ssi_signo;
    if (got.ssi_signo == SIGTSTP && may_suspend) {
        screen_leave();
        raise(SIGSTOP);
    }
    return EVENT_REDRAW;
}

/* Takes the first key off what was typed. An escape sequence is one key. */
static int key_event(void)
{
    int key = (unsigned char)typed[0];
    size_t length = 1;
    if (key == '\033' && (typed[1] == '[' || typed[1] == 'O')) {
        length = 2 + strspn(typed + 2, "0123456789;");
        char last = typed[length];
        length += last != '\0';
        key = last == 'A' ? EVENT_UP : last == 'B' ? EVENT_DOWN : EVENT_REDRAW;
        if (last == '~' && (typed[2] == '5' || typed[2] == '6'))
            key = typed[2] == '5' ? EVENT_PAGE_UP : EVENT_PAGE_DOWN;
    }
    memmove(typed, typed + length, strlen(typed + length) + 1);
    return key;
}

int screen_wait(int64_t timeout_ns, bool may_suspend)
{
    while (!typed[0]) {
        struct pollfd events[] = {{signals, POLLIN, 0}, {has_keys ? STDIN_FILENO : -1, POLLIN, 0}};
        if (poll(events, LENGTH(events),
                 (int)((max64(min64(timeout_ns, SECOND), 0) + MS - 1) / MS)) == 0)
            return EVENT_TIMEOUT;
        if (events[0].revents)
            return signal_event(may_suspend);
        if (!events[1].revents)
            continue;
        ssize_t length = read(STDIN_FILENO, typed, sizeof typed - 1);
        if (length <= 0)
            return EVENT_SIGNAL + SIGHUP;
        typed[length] = '\0';
    }
    return key_event();
}

void frame_begin(struct frame *frame)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    *frame = (struct frame){.columns = size.ws_col ? size.ws_col : TERMINAL_COLUMNS,
                            .lines = size.ws_row ? size.ws_row : 24};
    frame->out = must(open_memstream(&frame->bytes, &frame->size));
}

void frame_line(struct frame *frame, bool highlight, const char *template, ...)
{
    if (frame->used == frame->lines)
        return;
    va_list arguments;
    va_start(arguments, template);
    char *raw = vformat(template, arguments);
    va_end(arguments);
    char *text = printable(raw);
    text[text_fit(text, frame->columns)] = '\0';
    highlight = highlight && terminal_flags(stdout) & IOLAT_TEXT_COLOR;
    fprintf(frame->out, "\033[%dH\033[K%s%s%s", ++frame->used, highlight ? "\033[7m" : "", text,
            highlight ? "\033[m" : "");
    free(text);
    free(raw);
}

void frame_show(struct frame *frame)
{
    while (frame->used < frame->lines)
        frame_line(frame, false, "%s", "");
    fclose(frame->out);
    fwrite(frame->bytes, 1, frame->size, stdout);
    fflush(stdout);
    free(frame->bytes);
}

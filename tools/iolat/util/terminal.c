#include "util/terminal.h"

#include <ctype.h>
#include <iolat/table.h>

#include <langinfo.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

bool takes_escapes(FILE *out)
{
    const char *term = getenv("TERM");
    return isatty(fileno(out)) && !(term && strcmp(term, "dumb") == 0);
}

static bool locale_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

unsigned terminal_flags(FILE *out)
{
    const char *no_color = getenv("NO_COLOR");
    bool color = takes_escapes(out) && !(no_color && no_color[0]);
    return (locale_is_utf8() ? IOLAT_TEXT_UTF8 : 0) | (color ? IOLAT_TEXT_COLOR : 0);
}

bool would_block(FILE *out)
{
    return poll(&(struct pollfd){.fd = fileno(out), .events = POLLOUT}, 1, 0) == 0;
}

/* The bytes in the first character of text, and its columns: -1 if it must not be printed. */
static size_t next_character(const char *text, int *columns)
{
    mbstate_t state = {0};
    wchar_t wide;
    size_t length = mbrtowc(&wide, text, MB_CUR_MAX, &state);
    if (length > MB_CUR_MAX) {
        *columns = -1;
        return 1;
    }
    bool reorders_text = (wide >= 0x202a && wide <= 0x202e) || (wide >= 0x2066 && wide <= 0x2069);
    *columns = reorders_text ? -1 : wcwidth(wide);
    return length;
}

char *printable(const char *text)
{
    char *copy = must(malloc(strlen(text) * 4 + 1));
    char *end = copy;
    while (*text) {
        int columns;
        for (size_t left = next_character(text, &columns); left; left--, text++) {
            if (columns < 0)
                end += sprintf(end, "\\x%02x", (unsigned char)*text);
            else
                *end++ = *text;
        }
    }
    *end = '\0';
    return copy;
}

int text_columns(const char *text)
{
    int total = 0;
    for (int columns = 0; *text; total += columns)
        text += next_character(text, &columns);
    return total;
}

size_t text_fit(const char *text, int columns)
{
    size_t length = 0;
    while (text[length]) {
        int width;
        size_t bytes = next_character(text + length, &width);
        columns -= width;
        if (columns < 0)
            break;
        length += bytes;
    }
    return length;
}

static char *format_printable(const char *template, va_list arguments)
{
    char *raw = vformat(template, arguments);
    char *text = printable(raw);
    free(raw);
    return text;
}

const char *dot_separator(void)
{
    return locale_is_utf8() ? " · " : " | ";
}

char *fitted(const char *text, int columns)
{
    char *cut = must(strndup(text, text_fit(text, abs(columns))));
    int padding = abs(columns) - text_columns(cut);
    char *cell =
        format("%*s%s%*s", columns > 0 ? padding : 0, "", cut, columns > 0 ? 0 : padding, "");
    free(cut);
    return cell;
}

void print_cell(FILE *out, int columns, const char *text)
{
    char *shown = printable(text);
    char *cell = fitted(shown, columns);
    fputs(cell, out);
    free(cell);
    free(shown);
}

struct line line_begin(FILE *out, int indent)
{
    fprintf(out, "%*s", indent, "");
    return (struct line){out, dot_separator(), indent + 2, indent, true};
}

static void line_break(struct line *line)
{
    fprintf(line->out, "\n%*s", line->hanging_indent, "");
    line->column = line->hanging_indent;
}

static void line_put(struct line *line, const char *item)
{
    int gap = text_columns(line->separator);
    if (!line->empty && line->column + gap + text_columns(item) > TERMINAL_COLUMNS) {
        line_break(line);
    } else if (!line->empty) {
        fputs(line->separator, line->out);
        line->column += gap;
    }
    for (size_t fit; item[fit = text_fit(item, TERMINAL_COLUMNS - line->column)]; item += fit) {
        fwrite(item, 1, fit, line->out);
        line_break(line);
    }
    fputs(item, line->out);
    line->column += text_columns(item);
    line->empty = false;
}

void line_add(struct line *line, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    char *item = format_printable(template, arguments);
    va_end(arguments);
    line_put(line, item);
    free(item);
}

void line_end(struct line *line)
{
    fputc('\n', line->out);
}

/* Whether the space lies inside a time, such as "1.5 ms,". */
static bool is_before_unit(const char *space)
{
    const char *unit = space + 1 + (space[1] && strchr("num", space[1]));
    return isdigit((unsigned char)space[-1]) && unit[0] == 's' && strchr(" .,:)", unit[1]);
}

static void put_paragraph(FILE *out, const char *prefix, char *text)
{
    int indent = text_columns(prefix);
    struct line line = {out, " ", indent, indent, true};
    fputs(prefix, out);
    for (char *word = text + strspn(text, " "); *word; word += strspn(word, " ")) {
        char *end = strchrnul(word, ' ');
        if (*end && is_before_unit(end))
            end = strchrnul(end + 1, ' ');
        char *next = end + (*end != '\0');
        *end = '\0';
        line_put(&line, word);
        word = next;
    }
    line_end(&line);
}

void print_paragraph(FILE *out, const char *prefix, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    char *text = format_printable(template, arguments);
    va_end(arguments);
    put_paragraph(out, prefix, text);
    free(text);
}

/* In a log, a message stays on one line, where grep finds it. */
static void print_message(const char *prefix, const char *template, va_list arguments)
{
    char *text = format_printable(template, arguments);
    progress_clear();
    if (isatty(STDERR_FILENO))
        put_paragraph(stderr, prefix, text);
    else
        fprintf(stderr, "%s%s\n", prefix, text);
    free(text);
}

int fail(int status, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    print_message("iolat: ", template, arguments);
    va_end(arguments);
    return status;
}

void hint(const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    print_message("hint: ", template, arguments);
    va_end(arguments);
}

static bool progress_drawn;

void progress_show(const char *activity, double share, const char *detail)
{
    enum {
        BAR_COLUMNS = 20
    };
    if (!takes_escapes(stderr) || would_block(stderr))
        return;
    char bar[BAR_COLUMNS + 16] = "";
    if (share >= 0) {
        share = share > 1 ? 1 : share;
        int done = (int)(share * BAR_COLUMNS);
        snprintf(bar, sizeof bar, "[%.*s%*s] %3d%% ", done,
                 "====================", BAR_COLUMNS - done, "", (int)(share * 100));
    }
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    char *text = format("%s %s%s", activity, bar, detail);
    int columns = window.ws_col ? window.ws_col : TERMINAL_COLUMNS;
    fprintf(stderr, "\r%.*s\033[K", (int)text_fit(text, columns - 1), text);
    free(text);
    progress_drawn = true;
}

void progress_clear(void)
{
    if (progress_drawn && !would_block(stderr))
        fputs("\r\033[K", stderr);
    progress_drawn = false;
}

#include "format/documents.h"

#include "util/terminal.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum {
    MOST_VALUES = 5000000
};

bool is_saved_result(const json_t *document)
{
    return strcmp(get_text(document, "format"), "iolat-result") == 0;
}

static void give_up(struct documents *documents, const char *cause)
{
    if (!documents->failed)
        fail(EXIT_REFUSED, "cannot read %s: %s", documents->name, cause);
    documents->failed = true;
}

static void refuse_size(struct documents *documents)
{
    char *cause =
        format("a part of it is larger than the limit of %d MiB", (int)(MOST_BYTES_AT_ONCE / MIB));
    give_up(documents, cause);
    free(cause);
}

struct documents documents_open(struct incoming incoming)
{
    struct documents documents = {
        incoming.name,        incoming.in,         must(malloc(2 * MOST_FIRST_BYTES)),
        2 * MOST_FIRST_BYTES, incoming.first_size, .line = 1};
    const char *start = memcpy(documents.bytes, incoming.first_bytes, incoming.first_size);
    if (documents.size >= 2 && (!memcmp(start, "\xff\xfe", 2) || !memcmp(start, "\xfe\xff", 2))) {
        give_up(&documents, "it is UTF-16 or UTF-32, and JSON is UTF-8");
        hint("convert it with iconv -t utf-8 -f utf-16");
    }
    return documents;
}

void documents_close(struct documents *documents)
{
    free(documents->bytes);
}

static bool read_more(struct documents *documents)
{
    documents->size -= documents->offset;
    memmove(documents->bytes, documents->bytes + documents->offset, documents->size);
    documents->offset = 0;
    if (documents->size >= MOST_BYTES_AT_ONCE)
        refuse_size(documents);
    if (documents->size == documents->room && !documents->failed) {
        char *larger = realloc(documents->bytes, documents->room *= 2);
        documents->bytes = larger ? larger : documents->bytes;
        if (!larger)
            give_up(documents, "there is not enough memory");
    }
    if (documents->failed)
        return false;
    size_t got = fread(documents->bytes + documents->size, 1, documents->room - documents->size,
                       documents->in);
    documents->size += got;
    if (ferror(documents->in))
        give_up(documents, strerror(errno));
    return got > 0;
}

/* The byte so far ahead, which is at most just past those that were seen; EOF if there is none. */
static inline int peek(struct documents *documents, size_t ahead)
{
    if (documents->offset + ahead >= documents->size && !read_more(documents))
        return EOF;
    return documents->bytes[documents->offset + ahead] & 0xff;
}

static void count_lines(struct documents *documents, const char *bytes, size_t size)
{
    documents->column += size;
    for (const char *at = bytes; (at = memchr(at, '\n', (size_t)(bytes + size - at)));) {
        documents->line++;
        documents->column = (size_t)(bytes + size - ++at);
    }
}

static void use_up(struct documents *documents, size_t size)
{
    count_lines(documents, documents->bytes + documents->offset, size);
    documents->offset += size;
}

static json_t *refuse_here(struct documents *documents, const char *cause)
{
    char *placed = format("line %zu, column %zu: %s", documents->line,
                          documents->column ? documents->column : 1, cause);
    give_up(documents, placed);
    free(placed);
    return NULL;
}

static const char truncated[] = "it ends in the middle of the JSON, so it is truncated";

/* How far a value reaches. Whether it is sound is for Jansson to say. */
struct reach {
    size_t length;
    size_t depth;
    size_t values;
    size_t key_end; /* of the last string, if that was "series" */
};

static void pass_string(struct documents *documents, struct reach *reach)
{
    size_t start = reach->length - 1;
    for (int byte = 0, last = 0; byte != '"' || last == '\\'; reach->length++) {
        last = last == '\\' ? 0 : byte;
        if ((byte = peek(documents, reach->length)) == EOF)
            return;
    }
    const char *string = documents->bytes + documents->offset + start;
    bool is_series = reach->length - start == 8 && memcmp(string, "\"series\"", 8) == 0;
    reach->key_end = is_series ? reach->length : 0;
}

/* Goes on to the value's end. With stop_at_series, true if it stopped at the opening of those. */
static bool reach_on(struct documents *documents, struct reach *reach, bool stop_at_series)
{
    for (int byte; (byte = peek(documents, reach->length)) != EOF;) {
        bool closes = byte == ']' || byte == '}';
        if (!reach->depth && (closes || byte == ','))
            break;
        reach->length++;
        if (byte == '"')
            pass_string(documents, reach);
        reach->values += byte == ',' || byte == '[' || byte == '{';
        reach->depth += byte == '[' || byte == '{';
        if (closes && !--reach->depth)
            break;
        if (stop_at_series && byte == '[' && reach->depth == 2 && reach->key_end)
            return true;
    }
    return false;
}

/* fio copies names of jobs and files into its output as they are, in whatever encoding. */
static char *escape_stray_bytes(const char *bytes, size_t *size)
{
    char *escaped = NULL;
    size_t length = *size;
    FILE *out = must(open_memstream(&escaped, size));
    for (size_t start = 0, end; start < length; start = end) {
        bool ascii = isascii(bytes[start]);
        for (end = start; end < length && (bool)isascii(bytes[end]) == ascii;)
            end++;
        if (is_utf8(bytes + start, end - start))
            fwrite(bytes + start, 1, end - start, out);
        else
            for (size_t i = start; i < end; i++)
                fprintf(out, "\\\\x%02x", bytes[i] & 0xff);
    }
    fclose(out);
    return must(escaped);
}

static json_t *load(const char *bytes, size_t size, json_error_t *error)
{
    json_t *value = json_loadb(bytes, size, JSON_DECODE_ANY, error);
    if (value || json_error_code(error) != json_error_invalid_utf8)
        return value;
    size_t escaped_size = size;
    char *escaped = escape_stray_bytes(bytes, &escaped_size);
    value = json_loadb(escaped, escaped_size, JSON_DECODE_ANY, error);
    free(escaped);
    return value;
}

static json_t *parse(struct documents *documents, struct reach reach)
{
    json_error_t error;
    if (reach.values > MOST_VALUES)
        give_up(documents, "a part of it passes the limit of 5000000 JSON values");
    if (documents->failed)
        return NULL;
    json_t *value = load(documents->bytes + documents->offset, reach.length, &error);
    bool at_end = value || (size_t)error.position >= reach.length;
    use_up(documents, at_end ? reach.length : (size_t)error.position);
    if (value)
        return value;

    const char *cause = error.text;
    if (json_error_code(&error) == json_error_stack_overflow)
        cause = "it passes the limit of 2048 levels of nesting";
    else if (json_error_code(&error) == json_error_null_character)
        cause = "a string holds the character NUL";
    else if (!error.text[0])
        cause = "there is not enough memory";
    else if (at_end && peek(documents, 0) == EOF)
        cause = truncated;
    return refuse_here(documents, cause);
}

/* What comes before the series, if that says that they are a result's. */
static json_t *parse_head(struct documents *documents, struct reach reach)
{
    json_error_t error;
    char *closed =
        memcpy(must(malloc(reach.length + 2)), documents->bytes + documents->offset, reach.length);
    memcpy(closed + reach.length, (char[]){']', '}'}, 2);
    json_t *head = reach.values <= MOST_VALUES ? load(closed, reach.length + 2, &error) : NULL;
    free(closed);
    if (!is_saved_result(head) || get_number(head, "version") != RESULT_VERSION) {
        json_decref(head);
        return NULL;
    }
    use_up(documents, reach.length);
    documents->in_series = true;
    documents->past_first = false;
    return head;
}

static json_t *parse_object(struct documents *documents)
{
    struct reach reach = {0};
    json_t *head = reach_on(documents, &reach, true) ? parse_head(documents, reach) : NULL;
    if (!head && reach.depth)
        reach_on(documents, &reach, false);
    return head ? head : parse(documents, reach);
}

json_t *documents_next(struct documents *documents, bool skip_text)
{
    bool blank_so_far = true;
    size_t skipped = 0;
    for (int byte; !documents->failed && (byte = peek(documents, 0)) != EOF; use_up(documents, 1)) {
        if (byte == '{' && blank_so_far)
            return parse_object(documents);
        if (byte == 0xef && peek(documents, 1) == 0xbb && peek(documents, 2) == 0xbf)
            use_up(documents, 2); /* a byte-order mark */
        else if (byte == '\n' || byte == '\r')
            blank_so_far = true;
        else if (byte != ' ' && byte != '\t')
            blank_so_far = false;
        if (!blank_so_far && !skip_text) {
            use_up(documents, 1);
            return refuse_here(documents, "there is text after the result");
        }
        if (++skipped > MOST_BYTES_AT_ONCE)
            refuse_size(documents);
    }
    return NULL;
}

/* Uses up white space, and then the next byte if it is the one expected. */
static bool take(struct documents *documents, int expected)
{
    int byte;
    while ((byte = peek(documents, 0)) == ' ' || byte == '\n' || byte == '\r' || byte == '\t')
        use_up(documents, 1);
    use_up(documents, byte == expected);
    return byte == expected;
}

static json_t *refuse_next(struct documents *documents)
{
    return refuse_here(documents,
                       peek(documents, 0) == EOF ? truncated : "',' or a closing bracket expected");
}

json_t *documents_next_series(struct documents *documents, json_t *object)
{
    struct reach reach = {0};
    if (!take(documents, ']')) {
        if (documents->past_first && !take(documents, ','))
            return refuse_next(documents);
        documents->past_first = true;
        reach_on(documents, &reach, false);
        return parse(documents, reach);
    }
    documents->in_series = false;
    if (take(documents, '}'))
        return NULL;
    if (peek(documents, 0) != ',')
        return refuse_next(documents);
    /* The members that follow the series then read as an object of their own. */
    documents->bytes[documents->offset] = '{';
    reach_on(documents, &reach, false);
    json_t *rest = parse(documents, reach);
    json_object_update(object, rest);
    json_decref(rest);
    return NULL;
}

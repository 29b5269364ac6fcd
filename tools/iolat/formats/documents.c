#include "formats/documents.h"

#include "util/terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Jansson takes up to 230 bytes for a value that is 3 in the file, so size alone is no bound. */
enum {
    MAX_VALUES = 5000000
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

static bool too_many_values(const char *bytes, size_t size)
{
    if (size < MAX_VALUES)
        return false;
    size_t values = 0;
    for (size_t i = 0; i < size; i++)
        values += bytes[i] == ',' || bytes[i] == '[' || bytes[i] == '{';
    return values > MAX_VALUES;
}

bool documents_open(struct documents *documents, const char *name, const char *bytes, size_t size)
{
    *documents = (struct documents){name, bytes, size, .failed = false};
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)) {
        fail(EXIT_REFUSED, "cannot read %s: it is UTF-16 or UTF-32, and JSON is UTF-8", name);
        hint("convert it with iconv -t utf-8 -f utf-16");
        return false;
    }
    if (too_many_values(bytes, size))
        return !fail(EXIT_REFUSED, "cannot read %s: it passes the limit of %d JSON values", name,
                     MAX_VALUES);
    return true;
}

void documents_close(struct documents *documents)
{
    free(documents->escaped);
}

static json_t *refuse_at(struct documents *documents, size_t offset, const char *cause)
{
    size_t line = 1;
    size_t column = 0;
    for (size_t i = 0; i < offset && i < documents->size; i++) {
        line += documents->bytes[i] == '\n';
        column = documents->bytes[i] == '\n' ? 0 : column + 1;
    }
    fail(EXIT_REFUSED, "cannot read %s: line %zu, column %zu: %s", documents->name, line,
         column ? column : 1, cause);
    documents->failed = true;
    return NULL;
}

/* fio copies names of jobs and files into its output as they are, in whatever encoding. */
static void escape_stray_bytes(struct documents *documents)
{
    const char *bytes = documents->bytes;
    size_t size = documents->size;
    FILE *out = must(open_memstream(&documents->escaped, &documents->size));
    fwrite(bytes, 1, documents->offset, out);
    for (size_t start = documents->offset, end; start < size; start = end) {
        bool ascii = isascii(bytes[start]);
        for (end = start; end < size && (bool)isascii(bytes[end]) == ascii;)
            end++;
        json_t *valid = ascii ? json_true() : json_stringn(bytes + start, end - start);
        if (valid)
            fwrite(bytes + start, 1, end - start, out);
        for (size_t i = start; !valid && i < end; i++)
            fprintf(out, "\\\\x%02x", bytes[i] & 0xff);
        json_decref(valid);
    }
    fclose(out);
    documents->bytes = must(documents->escaped);
}

static json_t *load(struct documents *documents, json_error_t *error)
{
    return json_loadb(documents->bytes + documents->offset, documents->size - documents->offset,
                      JSON_DISABLE_EOF_CHECK, error);
}

static json_t *parse(struct documents *documents)
{
    json_error_t error;
    json_t *document = load(documents, &error);
    if (!document && json_error_code(&error) == json_error_invalid_utf8 && !documents->escaped) {
        escape_stray_bytes(documents);
        document = load(documents, &error);
    }
    documents->offset += (size_t)error.position;
    if (document)
        return document;

    const char *cause = error.text;
    if (json_error_code(&error) == json_error_stack_overflow)
        cause = "it passes the limit of 2048 levels of nesting";
    else if (json_error_code(&error) == json_error_null_character)
        cause = "a string holds the character NUL";
    else if (!error.text[0])
        cause = "there is not enough memory";
    else if (documents->offset >= documents->size)
        cause = "it ends in the middle of the JSON, so it is truncated";
    return refuse_at(documents, documents->offset, cause);
}

json_t *documents_next(struct documents *documents, bool skip_text)
{
    bool blank_so_far = true;
    for (; documents->offset < documents->size; documents->offset++) {
        const char *here = documents->bytes + documents->offset;
        if (*here == '{' && blank_so_far)
            return parse(documents);
        if (documents->size - documents->offset >= 3 && memcmp(here, byte_order_mark, 3) == 0)
            documents->offset += 2;
        else if (*here == '\n' || *here == '\r')
            blank_so_far = true;
        else if (*here != ' ' && *here != '\t')
            blank_so_far = false;
        if (!blank_so_far && !skip_text)
            return refuse_at(documents, documents->offset + 1, "there is text after the result");
    }
    return NULL;
}

#include "formats/labels.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *snake_case(const char *name)
{
    bool starts_well = isascii(name[0]) && isalpha(name[0] & 0xff);
    char *identifier = format("%s%s", starts_well ? "" : "label_", name);
    for (char *letter = identifier; *letter; letter++)
        *letter = (char)(isascii(*letter) && isalnum(*letter & 0xff) ? *letter | 0x20 : '_');
    return identifier;
}

/* Each taken name holds the last suffix that was tried after it. */
static json_t *claim(json_t *taken, const char *name)
{
    char *stem = snake_case(name);
    char *identifier = format("%s", stem);
    while (json_object_get(taken, identifier)) {
        json_int_t suffix = get_integer(taken, stem) + 1;
        json_object_set_new(taken, stem, json_integer(suffix));
        free(identifier);
        identifier = format("%s_%lld", stem, suffix);
    }
    json_object_set_new(taken, identifier, json_integer(1));
    json_t *string = json_string(identifier);
    free(identifier);
    free(stem);
    return string;
}

json_t *labels_of_all(const struct result *result, json_t *(*relabel)(json_t *labels))
{
    json_t *list = must(json_array());
    for (size_t i = 0; i < result->series_count; i++)
        json_array_append_new(list, relabel(result->series[i]->labels));
    return list;
}

json_t *label_identifiers(const json_t *label_sets, const char *const *reserved)
{
    static const char *const standard[STANDARD_LABELS] = {"backend_type", "object", "context",
                                                          "io_type"};
    json_t *identifiers = must(json_object());
    json_t *taken = must(json_object());
    for (; *reserved; reserved++)
        json_object_set_new(taken, *reserved, json_integer(1));
    for (size_t i = 0; i < LENGTH(standard); i++)
        json_object_set_new(identifiers, standard[i], claim(taken, standard[i]));
    for (size_t i = 0; i < json_array_size(label_sets); i++) {
        const char *name;
        json_t *value;
        json_object_foreach(json_array_get(label_sets, i), name, value)
            if (!json_object_get(identifiers, name))
                json_object_set_new(identifiers, name, claim(taken, name));
    }
    json_decref(taken);
    return identifiers;
}

char *without_controls(const char *text)
{
    char *copy = must(malloc(strlen(text) * 4 + 1));
    char *end = copy;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] < 0xa0)
            end += sprintf(end, "\\xc2\\x%02x", *++byte);
        else if ((*byte < ' ' && *byte != '\n') || *byte == 0x7f)
            end += sprintf(end, "\\x%02x", *byte);
        else
            *end++ = (char)*byte;
    }
    *end = '\0';
    return copy;
}

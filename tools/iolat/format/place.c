#include "format/place.h"

#include "util/terminal.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

bool refuse(const struct place *place, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    char *cause = vformat(template, arguments);
    va_end(arguments);

    char *path = format("%s", place->parent ? ": " : "");
    for (; place->parent; place = place->parent) {
        char *longer =
            place->name ? format("%s%.60s%s", place->parent->parent ? "." : "", place->name, path)
                        : format("[%zu]%s", place->index, path);
        free(path);
        path = longer;
    }
    fail(EXIT_REFUSED, "cannot read %s: %s%s", place->name, path, cause);
    free(path);
    free(cause);
    return false;
}

bool require_type(const struct place *place, json_type type)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string"};
    if (!place->value)
        return refuse(place, "it is missing");
    return json_typeof(place->value) == type || refuse(place, "it is not %s", names[type]);
}

bool allow_type(const struct place *place, json_type type)
{
    return is_absent(place) || require_type(place, type);
}

bool require_count(const struct place *place, int64_t *count)
{
    if (json_is_integer(place->value) && json_integer_value(place->value) >= 0) {
        *count = json_integer_value(place->value);
        return true;
    }
    /* Tools that hold numbers as doubles, jq among them, write 1.8e+18. */
    double real = json_real_value(place->value);
    if (json_is_real(place->value) && real >= 0 && real < 0x1p63 && real == floor(real)) {
        *count = (int64_t)real;
        return true;
    }
    return refuse(place,
                  place->value ? "it is not a whole number from 0 to 2^63 - 1" : "it is missing");
}

bool require_member(const struct place *object, const char *name, int64_t *count)
{
    struct place member = member_of(object, name);
    return require_count(&member, count);
}

bool allow_member(const struct place *object, const char *name, int64_t *count)
{
    struct place member = member_of(object, name);
    return is_absent(&member) || require_count(&member, count);
}

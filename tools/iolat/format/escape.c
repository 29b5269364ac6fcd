#include "format/escape.h"

#include "util/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

#include "util/names.h"

#include <ctype.h>
#include <string.h>

/* Edits to turn one word into the other, where swapping neighbours counts as one. */
static size_t edit_distance(const char *a, const char *b)
{
    enum {
        LONGEST = 32
    };
    int64_t cost[LONGEST + 1][LONGEST + 1];
    size_t a_length = strnlen(a, LONGEST);
    size_t b_length = strnlen(b, LONGEST);
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            cost[i][j] = (int64_t)(i + j);
            if (i && j)
                cost[i][j] = min64(min64(cost[i - 1][j], cost[i][j - 1]) + 1,
                                   cost[i - 1][j - 1] + (tolower(a[i - 1] & 0xff) != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = min64(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return (size_t)cost[a_length][b_length];
}

const char *closest_name(const char *word, const char *const *names, size_t count)
{
    const char *closest = NULL;
    size_t best = strlen(word) > 4 ? 3 : 2;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, names[i]);
        if (distance < best) {
            best = distance;
            closest = names[i];
        }
    }
    return closest;
}

char *choice_name(const char *choices, int index)
{
    for (; index > 0 && choices; index--) {
        choices = strchr(choices, '|');
        choices = choices ? choices + 1 : NULL;
    }
    return choices ? must(strndup(choices, strcspn(choices, "|"))) : NULL;
}

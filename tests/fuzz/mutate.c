/*
 * Most changes to bytes at random break the JSON, or land in a registry's empty space. So three in
 * four of these change one number, or one word that is in use, and leave the rest whole.
 */
#include "source/registry/reader.h"

#include "unit.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed_bits);

/* On or beside a power of two, where limits and bucket edges lie, or beside the old value. */
static uint64_t draw_number(uint64_t *seed, uint64_t old)
{
    uint64_t near = draw(seed) % 4 ? UINT64_C(1) << draw(seed) % 64 : old;
    return (draw(seed) % 4 ? near : UINT64_C(1) << 63) + draw(seed) % 3 - 1;
}

static void change_word(uint8_t *bytes, size_t size, uint64_t *seed)
{
    size_t width = draw(seed) % 2 ? 4 : 8;
    uint64_t word = 0;
    size_t at = 0;
    for (int tries = 0; !word && tries < 2000; tries++) {
        at = draw(seed) % (size / width - 1) * width;
        memcpy(&word, bytes + at, width);
    }
    word = draw_number(seed, word);
    memcpy(bytes + at + draw(seed) % 2 * width, &word, width);
}

static size_t change_number(uint8_t *bytes, size_t size, size_t room, uint64_t *seed)
{
    size_t start = draw(seed) % size;
    while (start < size && !isdigit(bytes[start]))
        start++;
    while (start && isdigit(bytes[start - 1]))
        start--;
    size_t end = start;
    uint64_t old = 0;
    for (; end < size && isdigit(bytes[end]); end++)
        old = old * 10 + bytes[end] - '0';
    char digits[24];
    size_t length = (size_t)sprintf(digits, "%" PRId64, (int64_t)draw_number(seed, old));
    if (size - (end - start) + length > room)
        return size;
    memmove(bytes + start + length, bytes + end, size - end);
    memcpy(bytes + start, digits, length);
    return size - (end - start) + length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed_bits)
{
    uint64_t seed = seed_bits;
    if (size < 32 || draw(&seed) % 4 == 0)
        return LLVMFuzzerMutate(bytes, size, room);
    if (!is_registry(bytes, size))
        return change_number(bytes, size, room, &seed);
    change_word(bytes, size, &seed);
    return size;
}

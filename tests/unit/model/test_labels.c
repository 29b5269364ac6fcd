/* Labels and their index, against plain arrays. */
#include "unit.h"

#include "model/index.h"

/* Some are prefixes of others, and each is a value too, so that only whole names may match. */
static const char *const words[] = {"", "a", "ab", "b", "\xc2\xb5s"};

enum {
    WORDS = LENGTH(words),
    SETS = 6 * 6 * 6 * 6 * 6
};

/* Each digit of the number, in base 6, is the value of one name or its absence. */
static struct labels numbered(size_t number, uint64_t *seed)
{
    const char *values[WORDS];
    for (size_t i = 0; i < WORDS; i++, number /= WORDS + 1)
        values[i] = number % (WORDS + 1) ? words[number % (WORDS + 1) - 1] : NULL;
    struct labels labels = {0};
    size_t stride = 1 + draw(seed) % (WORDS - 1);
    for (size_t i = 0, name = draw(seed) % WORDS; i < WORDS; i++, name = (name + stride) % WORDS)
        labels_offer(&labels, words[name], values[name]);
    return labels;
}

TEST(labels_hold_the_first_offer_until_it_is_removed)
{
    const char *expected[WORDS] = {0};
    struct labels labels = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 5000; step++) {
        size_t name = draw(&seed) % WORDS;
        const char *value = words[draw(&seed) % WORDS];
        if (draw(&seed) % 2) {
            labels_offer(&labels, words[name], value);
            expected[name] = expected[name] ? expected[name] : value;
        } else {
            labels_remove(&labels, words[name]);
            expected[name] = NULL;
        }
        int unseen = 0;
        for (size_t i = 0; i < WORDS; i++) {
            assert_true(same_text(labels_get(labels, words[i]), expected[i]));
            assert_int_equal(labels_hold(labels, words[i], value), same_text(expected[i], value));
            unseen += expected[i] != NULL;
        }
        EACH_LABEL(label, labels)
            unseen--;
        assert_int_equal(unseen, 0);
    }
    labels_clear(&labels);
}

TEST(labels_keep_their_order_and_escape_what_is_not_utf8)
{
    static const char expected[] = "z\0\\xff\0a\0\xc2\xb5\0z\0again";
    struct labels labels = LABELS("z", "\xff", "absent", NULL, "a", "\xc2\xb5");
    labels_add(&labels, "z", "again");
    assert_int_equal(labels.size, sizeof expected);
    assert_memory_equal(labels.text, expected, sizeof expected);
    labels_clear(&labels);
}

TEST(equality_and_the_hash_go_by_content_and_not_by_order)
{
    uint64_t seed = 1;
    for (size_t number = 0; number < SETS; number++) {
        size_t other = draw(&seed) % 2 ? number : (number + (size_t)draw_latency(&seed, 13)) % SETS;
        struct labels a = numbered(number, &seed);
        struct labels b = numbered(other, &seed);
        assert_int_equal(labels_equal(a, b), number == other);
        assert_int_equal(labels_hash(a) == labels_hash(b), number == other);
        labels_clear(&a);
        labels_clear(&b);
    }
}

/* The origins in saved sums are made of it. */
TEST(the_hash_never_changes)
{
    struct labels labels = LABELS("io_type", "read", "unit", "\xc2\xb5s");
    assert_int_equal(labels_hash(labels), UINT64_C(0x1e1090e0201f6c45));
    labels_clear(&labels);
}

TEST(an_index_finds_the_first_place_of_each_key_as_it_grows)
{
    static struct labels keys[SETS];
    static size_t places[SETS];
    struct index index = {0};
    uint64_t seed = 1;
    memset(places, 0xff, sizeof places);
    for (size_t place = 0; place < SETS; place++) {
        size_t number = draw(&seed) % SETS;
        keys[place] = numbered(number, &seed);
        assert_int_equal(index_find(&index, keys[place]), places[number]);
        index_add(&index, keys[place], place);
        places[number] = places[number] == NOWHERE ? place : places[number];
    }
    for (size_t number = 0; number < SETS; number++) {
        struct labels key = numbered(number, &seed);
        assert_int_equal(index_find(&index, key), places[number]);
        labels_clear(&key);
    }
    index_clear(&index);
    for (size_t place = 0; place < SETS; place++)
        labels_clear(&keys[place]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_hold_the_first_offer_until_it_is_removed),
        cmocka_unit_test(labels_keep_their_order_and_escape_what_is_not_utf8),
        cmocka_unit_test(equality_and_the_hash_go_by_content_and_not_by_order),
        cmocka_unit_test(the_hash_never_changes),
        cmocka_unit_test(an_index_finds_the_first_place_of_each_key_as_it_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Registries in files, sound and damaged. */
#include "helpers.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    SIZE = IOLAT_REGISTRY_MIN_SIZE,
    VERSION_OFFSET = 8,
};

static void save(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    assert_int_equal(write(fd, bytes, size), size);
    close(fd);
}

/* Works in a new directory, which must be empty again when the test leaves it. */
static char *enter_scratch(void)
{
    char *folder = strdup("/tmp/iolat-test-XXXXXX");
    assert_int_equal(chdir(mkdtemp(folder)), 0);
    return folder;
}

static void leave_scratch(char *folder)
{
    assert_int_equal(chdir("/"), 0);
    assert_int_equal(rmdir(folder), 0);
    free(folder);
}

/* The bytes of a small registry that has been used and reset, and has an operation in flight. */
static unsigned char *sample(void)
{
    unsigned char *memory = malloc(SIZE);
    iolat_registry *registry = iolat_registry_init(memory, SIZE);
    uint64_t seed = 6;
    for (int i = 0; i < 300; i++) {
        iolat_record(registry, series_named(registry, i % 2 ? "read" : "write"),
                     1000 + draw_latency(&seed, 14), i - 3);
        if (i == 100)
            iolat_registry_reset(registry);
    }
    iolat_begin(registry, 0);
    unsigned char *copy = memcpy(malloc(SIZE), memory, SIZE);
    iolat_registry_close(registry);
    free(memory);
    return copy;
}

TEST(a_file_is_private_and_wholly_reserved)
{
    char *folder = enter_scratch();
    mode_t mask = umask(0);
    iolat_registry *registry = iolat_registry_create("registry", 0);
    struct stat file;
    assert_int_equal(stat("registry", &file), 0);
    assert_int_equal(file.st_mode & 0777, 0600);
    assert_in_range(file.st_blocks * 512, file.st_size, 48 << 20);

    iolat_record(registry, series_named(registry, "read"), 100, 0);
    iolat_registry *reader = iolat_registry_open("registry", IOLAT_READ);
    assert_int_equal(count_now(reader, IOLAT_TOTALS, -1), 1);
    iolat_registry_close(reader);
    iolat_registry_close(registry);
    umask(mask);
    unlink("registry");
    leave_scratch(folder);
}

TEST(creating_replaces_only_an_idle_registry)
{
    need_robust_futexes();
    char *folder = enter_scratch();
    save("precious", "data", 4);
    assert_null(iolat_registry_create("precious", SIZE));
    assert_int_equal(errno, EEXIST);

    iolat_registry *first = iolat_registry_create("registry", SIZE);
    iolat_record(first, series_named(first, "read"), 100, 0);
    assert_null(iolat_registry_create("registry", SIZE));
    assert_int_equal(errno, EBUSY);
    iolat_registry_close(first);
    iolat_registry *second = iolat_registry_create("registry", SIZE);
    assert_int_equal(figures_of(second).entry_count, 0);
    iolat_registry_close(second);
    unlink("precious");
    unlink("registry");
    leave_scratch(folder);
}

TEST(no_room_is_an_error_at_the_start_and_leaves_no_file)
{
    char *folder = enter_scratch();
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, before.rlim_max});
    iolat_registry *registry = iolat_registry_create("registry", 0);
    int error = errno;
    setrlimit(RLIMIT_FSIZE, &before);
    assert_null(registry);
    assert_int_equal(error, EFBIG);
    leave_scratch(folder);
}

TEST(a_copy_has_the_counts_but_no_running_writer)
{
    char *folder = enter_scratch();
    iolat_registry *registry = iolat_registry_create("registry", SIZE);
    iolat_record(registry, series_named(registry, "read"), 100, 0);
    iolat_begin(registry, 0);
    save("copy", registry->base, SIZE);
    iolat_registry *copy = iolat_registry_open("copy", IOLAT_READ);
    assert_int_equal(count_now(copy, IOLAT_TOTALS, -1), 1);
    assert_int_equal(figures_of(copy).flight_count, 0);
    assert_null(iolat_registry_open("copy", IOLAT_WRITE));
    assert_int_equal(errno, ESTALE);
    iolat_registry_close(copy);
    iolat_registry_close(registry);
    unlink("copy");
    unlink("registry");
    leave_scratch(folder);
}

TEST(a_truncated_newer_or_foreign_registry_is_named_as_such)
{
    unsigned char *bytes = sample();
    for (size_t size = 0; size < SIZE; size += 1 + size / 8) {
        assert_null(iolat_registry_attach(bytes, size, IOLAT_READ));
        assert_int_equal(errno, size < 8 ? EMEDIUMTYPE : ENODATA);
    }
    bytes[VERSION_OFFSET]++;
    assert_null(iolat_registry_attach(bytes, SIZE, IOLAT_READ));
    assert_non_null(strstr(iolat_registry_strerror(errno), "newer"));
    free(bytes);
}

TEST(a_registry_of_version_1_goes_on_as_version_2)
{
    unsigned char *bytes = sample();
    bytes[VERSION_OFFSET] = 1;
    iolat_registry *registry = iolat_registry_attach(bytes, SIZE, IOLAT_WRITE);
    uint64_t before = count_now(registry, IOLAT_TOTALS, -1);
    assert_int_equal(bytes[VERSION_OFFSET], 1);
    iolat_record(registry, series_named(registry, "read"), 100, 0);
    assert_int_equal(count_now(registry, IOLAT_BY_PROCESS, -1), before + 1);
    assert_int_equal(bytes[VERSION_OFFSET], 2);
    iolat_registry_close(registry);
    free(bytes);
}

static void damage(unsigned char *bytes, const unsigned char *sound, uint64_t *seed)
{
    memcpy(bytes, sound, SIZE);
    for (uint64_t left = 1 + draw(seed) % 4; left;) {
        size_t place = draw(seed) % SIZE;
        if (sound[place & ~(size_t)3] || draw(seed) % 64 == 0) {
            bytes[place] = (unsigned char)(draw(seed) % 2 ? draw(seed) : bytes[place] + 1U);
            left--;
        }
    }
}

TEST(a_corrupt_registry_gives_a_snapshot_or_an_error)
{
    unsigned char *sound = sample();
    unsigned char *bytes = malloc(SIZE);
    uint64_t seed = 7;
    int refused = 0;
    for (int i = 0; i < 10000; i++) {
        damage(bytes, sound, &seed);
        iolat_registry *registry = iolat_registry_attach(bytes, SIZE, IOLAT_WRITE);
        iolat_snapshot *snapshot = registry ? iolat_snapshot_take(registry, i % 3) : NULL;
        assert_true(snapshot || !registry || errno == EBADMSG);
        refused += !snapshot;
        iolat_snapshot_free(snapshot);
        int error = registry ? iolat_registry_reset(registry) : 0;
        assert_true(error == 0 || error == -EBADMSG);
        iolat_registry_close(registry);
    }
    assert_in_range(refused, 100, 9900);
    free(bytes);
    free(sound);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_private_and_wholly_reserved),
        cmocka_unit_test(creating_replaces_only_an_idle_registry),
        cmocka_unit_test(no_room_is_an_error_at_the_start_and_leaves_no_file),
        cmocka_unit_test(a_copy_has_the_counts_but_no_running_writer),
        cmocka_unit_test(a_truncated_newer_or_foreign_registry_is_named_as_such),
        cmocka_unit_test(a_registry_of_version_1_goes_on_as_version_2),
        cmocka_unit_test(a_corrupt_registry_gives_a_snapshot_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Names of devices, the same that iolat trace gives them. */
#include "shim.h"

#include <string.h>
#include <sys/sysmacros.h>

static void copy_name(char name[DEVICE_NAME_SIZE], const char *text, size_t length)
{
    length = length < DEVICE_NAME_SIZE ? length : DEVICE_NAME_SIZE - 1;
    memcpy(name, text, length);
    name[length] = '\0';
}

static void write_numbers(char *text, dev_t device)
{
    char digits[DECIMAL_SIZE];
    text = stpcpy(stpcpy(text, decimal(digits, major(device))), ":");
    stpcpy(text, decimal(digits, minor(device)));
}

static bool name_block_device(dev_t device, char name[DEVICE_NAME_SIZE])
{
    char link[48];
    char target[256];
    write_numbers(stpcpy(link, "/sys/dev/block/"), device);
    ssize_t length = major(device) ? readlink(link, target, sizeof target) : -1;
    const char *slash = length > 0 ? memrchr(target, '/', (size_t)length) : NULL;
    if (!slash || length == sizeof target)
        return false;
    copy_name(name, slash + 1, (size_t)(target + length - slash - 1));
    return true;
}

struct mount_search {
    dev_t device;
    uint64_t id; /* if it is not 0, the mount to look for */
    char *name;
};

static bool note_mount_id(void *id, char *line)
{
    if (!STARTS_WITH(line, "mnt_id:"))
        return true;
    *(uint64_t *)id = iolat_private_next_number(&line, 10);
    return false;
}

/* A line is "ID PARENT MAJOR:MINOR ... - TYPE SOURCE OPTIONS". */
static bool look_at_mount(void *context, char *line)
{
    struct mount_search *search = context;
    uint64_t numbers[4];
    for (size_t i = 0; i < 4; i++)
        numbers[i] = iolat_private_next_number(&line, 10);
    char *rest = strstr(line, " - ");
    if (!rest ||
        (search->id ? numbers[0] != search->id : makedev(numbers[2], numbers[3]) != search->device))
        return true;
    rest += strlen(" - ");
    const char *type = strsep(&rest, " ");
    const char *source = strsep(&rest, " ");
    /* btrfs has numbers of its own, and takes the name of the device that it was mounted from. */
    struct stat file;
    if (strcmp(type, "btrfs") != 0 || !source || stat(source, &file) != 0 ||
        !name_block_device(file.st_rdev, search->name))
        copy_name(search->name, type, strcspn(type, "."));
    return false;
}

void name_device(dev_t device, int fd, char name[DEVICE_NAME_SIZE])
{
    if (name_block_device(device, name))
        return;
    write_numbers(name, device);
    if (major(device))
        return;
    /* A btrfs subvolume, or a layer of an overlay, has a number that no mount has. */
    struct mount_search search = {device, 0, name};
    char path[48];
    char digits[DECIMAL_SIZE];
    stpcpy(stpcpy(path, "/proc/thread-self/fdinfo/"), decimal(digits, (unsigned)fd));
    if (fd >= 0)
        iolat_private_each_line(path, note_mount_id, &search.id);
    /* The kernel's own mount for memfd_create is in no list. */
    if (iolat_private_each_line("/proc/thread-self/mountinfo", look_at_mount, &search) &&
        is_digit(name[0]) && strchr(name, ':'))
        stpcpy(name, "none");
}

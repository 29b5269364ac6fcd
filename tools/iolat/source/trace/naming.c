#include "source/trace/naming.h"

#include "../../../preload/files.h"
#include "source/disks.h"
#include "source/trace/postgres.h"

#include <bpf/bpf.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysmacros.h>

static struct named_device look_up(const struct naming *naming, uint32_t number)
{
    struct named_device device = {.number = number};
    struct file_system system = {0};
    bpf_map_lookup_elem(probes_map(naming->probes, "file_systems"), &number, &system);
    char *directory = device_directory(makedev(number >> MINOR_BITS, number % (1 << MINOR_BITS)));
    /* btrfs has a number of its own, and the name of one of its devices. */
    bool has_device = number >> MINOR_BITS || same_text(system.type, "btrfs");
    if (directory)
        device.name = copy_text(device_name(directory));
    else if (system.type[0])
        device.name = copy_text(has_device ? system.id : system.type);
    else if (has_device)
        device.name = format("%u:%u", number >> MINOR_BITS, number % (1 << MINOR_BITS));
    static const char *const served[] = {"fuse*", "virtiofs", "nfs*", "cifs", "smb3", "ceph", "9p"};
    for (size_t i = 0; i < LENGTH(served); i++)
        device.has_server |= fnmatch(served[i], system.type, 0) == 0;
    free(directory);
    return device;
}

struct named_device *naming_device(struct naming *naming, uint32_t number)
{
    EACH(device, naming->devices)
        if (device->number == number)
            return device;
    size_t place = APPEND(naming->devices, look_up(naming, number));
    return &naming->devices.items[place];
}

void naming_use(struct naming *naming, uint32_t number)
{
    struct named_device *device = naming_device(naming, number);
    if (!device->is_used && device->name)
        add_stack_of(&naming->below, device->name, true);
    device->is_used = true;
}

bool naming_admits(struct naming *naming, const struct key *key)
{
    const char *name = naming_device(naming, key->device)->name;
    enum who who = naming->probes->options.who;
    return key->layer == LAYER_CALL || who == WHO_ALL || who == WHO_DEVICE ||
           (name && texts_hold(naming->below, name));
}

char *path_in(const struct notice *notice)
{
    char *path = NULL;
    for (size_t at = 0; at < notice->path_size; at += strlen(notice->path + at) + 1) {
        char *longer = format("/%s%s", notice->path + at, or_empty(path));
        free(path);
        path = longer;
    }
    char *whole = path ? format("%s%s", notice->path_is_whole ? "" : "...", path)
                       : copy_text(notice->path_is_whole ? "/" : NULL);
    char *text = whole ? as_utf8(whole) : NULL;
    free(path);
    free(whole);
    return text;
}

static struct labels file_key(uint64_t id)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIx64, id);
    return LABELS("", text);
}

void naming_add_file(struct naming *naming, const struct notice *notice)
{
    struct named_file file = {file_key(notice->key.file), path_in(notice)};
    index_add(&naming->file_index, file.id, APPEND(naming->files, file));
}

static const char others[] = "(others)";

static const char *path_of(const struct naming *naming, uint64_t id)
{
    struct labels key = file_key(id);
    size_t place = index_find(&naming->file_index, key);
    labels_clear(&key);
    return place == NOWHERE ? others : naming->files.items[place].path;
}

void naming_settle_file(struct naming *naming, uint64_t id)
{
    if (path_of(naming, id) != others)
        return;
    struct named_file file = {file_key(id), copy_text(others)};
    index_add(&naming->file_index, file.id, APPEND(naming->files, file));
}

struct labels naming_labels(struct naming *naming, const struct key *key)
{
    static const char *const types[TRACED_TYPES] = {"read",      "write", "extend", "fsync",
                                                    "writeback", "fault", "copy",   "allocate",
                                                    "flush",     "trim"};
    const struct options *options = &naming->probes->options;
    bool is_call = key->layer == LAYER_CALL;
    char pid[24];
    snprintf(pid, sizeof pid, "%" PRIu64, key->pid);
    return LABELS("backend_type",
                  key->version ? postgres_backend(key->version, key->backend) : NULL, "object",
                  key->kind ? object_label(key->kind) : NULL, "context", context_label(key->kind),
                  "io_type", types[key->type], "layer", is_call ? "call" : "device", "device",
                  naming_device(naming, key->device)->name, "measure",
                  key->layer == LAYER_QUEUE ? "queued" : NULL, "file",
                  key->file ? path_of(naming, key->file) : NULL, "pid",
                  is_call && options->by_pid ? pid : NULL, "process",
                  is_call && options->by_process ? key->process : NULL);
}

void naming_clear(struct naming *naming)
{
    EACH(device, naming->devices)
        free(device->name);
    EACH(file, naming->files) {
        labels_clear(&file->id);
        free(file->path);
    }
    free(naming->devices.items);
    free(naming->files.items);
    texts_clear(&naming->below);
    index_clear(&naming->file_index);
}

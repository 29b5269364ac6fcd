#include "formats/input.h"

#include "formats/documents.h"
#include "formats/fio_read.h"
#include "formats/json_read.h"
#include "live/load.h"
#include "util/terminal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int cannot_read(const char *name, const char *cause)
{
    return fail(EXIT_REFUSED, "cannot read %s: %s", name, cause);
}

/* Frees the result, which is NULL if its reader has refused it. */
static int hand_over(const char *name, struct result *result, const struct consumer *consumer)
{
    if (!result)
        return EXIT_REFUSED;
    const char *problem = consumer->take(consumer->context, result);
    result_free(result);
    return problem ? fail(EXIT_REFUSED, "cannot add %s: %s", name, problem) : EXIT_DONE;
}

/* A filter on a program's name means all its processes together, unless pid is named too. */
static int hand_over_registry(const char *name, struct result *result,
                              const struct consumer *consumer)
{
    const struct selection *selection = consumer->selection;
    if (result && selects_processes(selection) && !selection_mentions(selection, "pid"))
        for (size_t i = 0; i < result->series_count; i++)
            json_object_del(result->series[i]->labels, "pid");
    return hand_over(name, result, consumer);
}

static int read_document(const char *name, json_t *document, const struct consumer *consumer)
{
    struct place root = {.value = document, .name = name};
    if (is_saved_result(document))
        return hand_over(name, read_saved_result(&root), consumer);
    if (is_fio_output(document))
        return hand_over(name, read_fio_output(&root, consumer->selection), consumer);
    return cannot_read(name, "its JSON is neither an iolat result nor fio's output");
}

static int read_documents(struct documents *documents, const struct consumer *consumer)
{
    json_t *document = documents_next(documents, true);
    if (!document && !documents->failed) {
        cannot_read(documents->name, documents->size
                                         ? "it is not an iolat result, a registry or fio's JSON"
                                         : "it is empty");
        hint("save a run with iolat's --output FILE, or with fio's --output-format=json+");
        return EXIT_REFUSED;
    }
    int status = EXIT_DONE;
    while (document && !status) {
        json_t *next = documents_next(documents, !is_saved_result(document));
        if (!documents->failed && !fio_supersedes(next, document))
            status = read_document(documents->name, document, consumer);
        json_decref(document);
        document = next;
    }
    json_decref(document);
    return documents->failed ? EXIT_REFUSED : status;
}

int read_input_bytes(const char *name, const char *bytes, size_t size,
                     const struct consumer *consumer)
{
    if (is_registry(bytes, size))
        return hand_over_registry(
            name, load_registry_bytes(name, bytes, size, selects_processes(consumer->selection)),
            consumer);
    struct documents documents;
    if (!documents_open(&documents, name, bytes, size))
        return EXIT_REFUSED;
    int status = read_documents(&documents, consumer);
    documents_close(&documents);
    return status;
}

static int read_stream(const char *name, int fd, int64_t expected_bytes,
                       const struct consumer *consumer)
{
    size_t room = (size_t)max64(expected_bytes + 1, 64 * KIB);
    size_t size = 0;
    char *bytes = expected_bytes <= MAX_INPUT_BYTES ? malloc(room) : NULL;
    ssize_t got = 1;
    while (bytes && size <= MAX_INPUT_BYTES && (got = read(fd, bytes + size, room - size)) > 0) {
        size += (size_t)got;
        if (size == room) {
            room = (size_t)min64((int64_t)room * 2, MAX_INPUT_BYTES + 1);
            char *larger = realloc(bytes, room);
            if (!larger)
                free(bytes);
            bytes = larger;
        }
    }
    int status;
    if (expected_bytes > MAX_INPUT_BYTES || size > MAX_INPUT_BYTES)
        status = fail(EXIT_REFUSED, "cannot read %s: it is larger than the limit of %d MiB", name,
                      (int)(MAX_INPUT_BYTES / MIB));
    else if (!bytes || got < 0)
        status = cannot_read(name, strerror(errno));
    else
        status = read_input_bytes(name, bytes, size, consumer);
    free(bytes);
    return status;
}

static bool is_output(const struct stat *input, const char *output)
{
    struct stat info;
    return output && S_ISREG(input->st_mode) && stat(output, &info) == 0 &&
           info.st_dev == input->st_dev && info.st_ino == input->st_ino;
}

/* The path is NULL for standard input. */
static int read_open_file(const char *path, int fd, const struct consumer *consumer)
{
    const char *name = path ? path : "standard input";
    struct stat info;
    if (fd < 0 || fstat(fd, &info) != 0)
        return cannot_read(name, strerror(errno));
    if (is_output(&info, consumer->output))
        return fail(EXIT_REFUSED, "cannot save to %s: it is one of the inputs", consumer->output);
    if (S_ISBLK(info.st_mode) || isatty(fd))
        return cannot_read(name,
                           S_ISBLK(info.st_mode) ? "it is a block device" : "it is a terminal");
    if (path && S_ISREG(info.st_mode) && is_registry_file(path))
        return hand_over_registry(name, load_registry(path, selects_processes(consumer->selection)),
                                  consumer);
    return read_stream(name, fd, S_ISREG(info.st_mode) ? info.st_size : 0, consumer);
}

static int read_file(const char *path, const struct consumer *consumer)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    int status = read_open_file(path, fd, consumer);
    if (fd >= 0)
        close(fd);
    return status;
}

static int is_json_name(const struct dirent *entry)
{
    return fnmatch("*.json", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

static int read_directory(const char *path, const struct consumer *consumer)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_json_name, versionsort);
    if (count < 0)
        return cannot_read(path, strerror(errno));
    int status = count ? EXIT_DONE : cannot_read(path, "the directory has no *.json files");
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        char *file = format("%s%s%s", path, slash, entries[i]->d_name);
        status = status ? status : read_file(file, consumer);
        free(file);
        free(entries[i]);
    }
    free(entries);
    return status;
}

int read_input(const char *path, const struct consumer *consumer)
{
    struct stat info;
    if (strcmp(path, "-") == 0)
        return read_open_file(NULL, STDIN_FILENO, consumer);
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        return read_directory(path, consumer);
    return read_file(path, consumer);
}

#include "cmd/inputs.h"

#include "format/read.h"
#include "util/terminal.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* What came through a pipe, and so cannot be read again. */
struct held {
    int operand;
    struct result *result;
};

struct pass {
    struct inputs *inputs;
    struct consumer consumer;
    struct ledger ledger;
    struct holdings LIST(struct held) held;
    bool is_second;
    bool is_lone_registry;
    bool holds;
    int operand;
    size_t number; /* of the next result */
};

static int cannot_read(const char *name, const char *cause)
{
    return fail(EXIT_REFUSED, "cannot read %s: %s", name, cause);
}

static int take(void *context, const char *name, struct result *result)
{
    struct pass *pass = context;
    const struct selection *selection = pass->inputs->selection;
    const char *problem = NULL;
    if (!pass->is_second) {
        sightings_add(&pass->inputs->seen, selection, result);
        if (!pass->is_lone_registry && !ledger_enter(&pass->ledger, result, selection))
            problem = "it and an earlier input come from some of the same runs, and neither holds "
                      "the other, so operations could count twice";
    }
    bool wanted = pass->is_lone_registry || ledger_wants(&pass->ledger, pass->number++);
    if (!problem && wanted && (pass->is_second || !pass->ledger.outdated))
        problem = pass->consumer.take(pass->consumer.context, result);
    if (pass->holds)
        APPEND(pass->held, (struct held){pass->operand, result});
    else
        result_free(result);
    return problem ? fail(EXIT_REFUSED, "cannot add %s: %s", name, problem) : EXIT_DONE;
}

static int take_registry(struct pass *pass, const char *name, struct registry_reader *reader)
{
    struct result *result = result_new();
    reader->forgets_pids = pass->inputs->forgets_pids;
    int error = reader->registry ? registry_read(reader, pass->inputs->selection, result) : errno;
    if (!error)
        return take(pass, name, result);
    result_free(result);
    return fail_to_read(name, error);
}

static int read_copy_of_registry(struct pass *pass, struct incoming from)
{
    char *bytes = must(malloc(MOST_BYTES_AT_ONCE + 1));
    size_t size = from.first_size;
    memcpy(bytes, from.first_bytes, size);
    size += fread(bytes + size, 1, MOST_BYTES_AT_ONCE + 1 - size, from.in);
    struct registry_reader reader = {.registry =
                                         iolat_registry_attach(bytes, size, IOLAT_READ_COPY)};
    int status = size > MOST_BYTES_AT_ONCE
                     ? cannot_read(from.name, "a registry this large must be named by its path")
                     : take_registry(pass, from.name, &reader);
    registry_reader_clear(&reader);
    free(bytes);
    return status;
}

static bool is_output(const struct stat *input, const char *output)
{
    struct stat info;
    return output && S_ISREG(input->st_mode) && stat(output, &info) == 0 &&
           info.st_dev == input->st_dev && info.st_ino == input->st_ino;
}

static int read_stream(struct pass *pass, const char *name, FILE *in)
{
    struct stat info;
    if (!in || fstat(fileno(in), &info) != 0)
        return cannot_read(name, strerror(errno));
    if (is_output(&info, pass->inputs->output))
        return fail(EXIT_REFUSED, "cannot save to %s: it is one of the inputs",
                    pass->inputs->output);
    if (S_ISBLK(info.st_mode) || (S_ISCHR(info.st_mode) && isatty(fileno(in))))
        return cannot_read(name,
                           S_ISBLK(info.st_mode) ? "it is a block device" : "it is a terminal");

    char first[REGISTRY_MAGIC_SIZE];
    struct incoming incoming = {name, in, first, fread(first, 1, sizeof first, in)};
    if (ferror(in))
        return cannot_read(name, strerror(errno));
    pass->holds = in == stdin || !S_ISREG(info.st_mode);
    struct inputs *inputs = pass->inputs;
    struct registry_reader *reader = &inputs->readers[pass->operand];
    if (inputs->lone && reader->inode != info.st_ino) {
        registry_reader_clear(&inputs->former);
        inputs->former = *reader;
        *reader = (struct registry_reader){0};
        inputs->lone = NULL;
    }
    if (!is_registry(first, incoming.first_size)) {
        int64_t age_ns =
            pass->holds ? 0 : max64(0, wall_clock_ns() / SECOND - max64(info.st_mtime, 0)) * SECOND;
        inputs->stalest_ns = max64(inputs->stalest_ns, age_ns);
        return read_results(incoming, inputs->selection, take, pass);
    }
    if (pass->holds)
        return read_copy_of_registry(pass, incoming);
    pass->is_lone_registry = inputs->paths.count == 1 && name == inputs->paths.items[0];
    errno = inputs->lone ? 0 : registry_follow(reader, name);
    inputs->lone = pass->is_lone_registry && reader->registry ? reader : NULL;
    return take_registry(pass, name, reader);
}

static int read_file(struct pass *pass, const char *path)
{
    FILE *in = fopen(path, "re");
    int status = read_stream(pass, path, in);
    if (in)
        fclose(in);
    return status;
}

static int is_json_name(const struct dirent *entry)
{
    return fnmatch("*.json", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

static int read_directory(struct pass *pass, const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_json_name, versionsort);
    if (count < 0)
        return cannot_read(path, strerror(errno));
    int status = count ? EXIT_DONE : cannot_read(path, "the directory has no *.json files");
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        char *file = format("%s%s%s", path, slash, entries[i]->d_name);
        status = status ? status : read_file(pass, file);
        free(file);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static int read_operand(struct pass *pass, const char *path)
{
    struct stat info;
    int status = -1;
    pass->holds = false;
    EACH(held, pass->held) {
        if (held->operand == pass->operand && status <= 0) {
            status = take(pass, path, held->result);
            held->result = NULL;
        }
    }
    if (status >= 0)
        return status;
    if (same_text(path, "-"))
        return read_stream(pass, "standard input", stdin);
    bool is_directory = stat(path, &info) == 0 && S_ISDIR(info.st_mode);
    return (is_directory ? read_directory : read_file)(pass, path);
}

static int read_all(struct pass *pass)
{
    struct operands paths = pass->inputs->paths;
    int status = EXIT_DONE;
    pass->number = 0;
    for (pass->operand = 0; pass->operand < paths.count && !status; pass->operand++)
        status = read_operand(pass, paths.items[pass->operand]);
    return status;
}

int inputs_read(struct inputs *inputs, struct consumer consumer)
{
    struct pass pass = {inputs, .consumer = consumer};
    if (!inputs->readers)
        inputs->readers = must(calloc((size_t)inputs->paths.count, sizeof *inputs->readers));
    inputs->stalest_ns = 0;
    int status = read_all(&pass);
    /* A sum cannot give back a run of which a fuller snapshot came later. */
    if (!status && pass.ledger.outdated) {
        consumer.forget(consumer.context);
        pass.is_second = true;
        status = read_all(&pass);
    }
    EACH(held, pass.held)
        result_free(held->result);
    free(pass.held.items);
    ledger_clear(&pass.ledger);
    return status;
}

int inputs_look_back(struct inputs *inputs, struct consumer consumer)
{
    struct pass pass = {inputs, .consumer = consumer, .is_lone_registry = true};
    struct registry_reader *reader = inputs->former.registry ? &inputs->former : inputs->lone;
    int status = reader ? take_registry(&pass, inputs->paths.items[0], reader) : EXIT_REFUSED;
    registry_reader_clear(&inputs->former);
    return status;
}

void inputs_clear(struct inputs *inputs)
{
    for (int i = 0; inputs->readers && i < inputs->paths.count; i++)
        registry_reader_clear(&inputs->readers[i]);
    registry_reader_clear(&inputs->former);
    free(inputs->readers);
    sightings_clear(&inputs->seen);
}

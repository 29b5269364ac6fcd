#include "source/trace/probes.h"

#include "util/terminal.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

static const unsigned char object_file[] __attribute__((aligned(8))) = {
#include "trace.bpf.inc"
};

static bool has_capability(const struct __user_cap_data_struct *sets, int capability)
{
    return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

static int refuse_privileges(void)
{
    fail(EXIT_REFUSED, "cannot trace: loading BPF programs is not permitted");
    hint("run it as root, or with CAP_BPF and CAP_PERFMON, and outside a user namespace; iolat "
         "record needs no privileges");
    return EXIT_REFUSED;
}

static int check_kernel(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2] = {0};
    struct utsname system;
    uname(&system);
    syscall(SYS_capget, &header, sets);
    if (strverscmp(system.release, "6.1") < 0) {
        fail(EXIT_REFUSED, "cannot trace: it needs Linux 6.1, and this is %s", system.release);
        hint("iolat record works on any kernel, for a program that it starts");
        return EXIT_REFUSED;
    }
    bool may = has_capability(sets, CAP_SYS_ADMIN) ||
               (has_capability(sets, CAP_BPF) && has_capability(sets, CAP_PERFMON));
    return may ? EXIT_DONE : refuse_privileges();
}

/* Only attaching tells: a kernel can load such a program, and have no way to run it. */
static bool can_enter(const struct btf *kernel, const char *function)
{
    const struct bpf_insn nothing[] = {{.code = BPF_ALU64 | BPF_MOV | BPF_K},
                                       {.code = BPF_JMP | BPF_EXIT}};
    int id = btf__find_by_name_kind(kernel, function, BTF_KIND_FUNC);
    LIBBPF_OPTS(bpf_prog_load_opts, how, .expected_attach_type = BPF_TRACE_FENTRY,
                .attach_btf_id = id);
    int program =
        id < 0 ? -1 : bpf_prog_load(BPF_PROG_TYPE_TRACING, NULL, "Dual BSD/GPL", nothing, 2, &how);
    int link = program < 0 ? -1 : bpf_raw_tracepoint_open(NULL, program);
    close(link);
    close(program);
    return link >= 0;
}

static bool has_tracepoint(const struct btf *kernel, const char *name)
{
    char *type = format("btf_trace_%s", name);
    bool found = btf__find_by_name_kind(kernel, type, BTF_KIND_TYPEDEF) > 0;
    free(type);
    return found;
}

static bool begins(const struct bpf_program *program, const char *start)
{
    return strncmp(bpf_program__name(program), start, strlen(start)) == 0;
}

static bool is_for_devices(const struct bpf_program *program)
{
    return begins(program, "request_") || begins(program, "bio_");
}

static bool is_for_one_call(const struct bpf_program *program)
{
    return begins(program, "enter_") || begins(program, "leave_");
}

static bool is_wanted(const struct probes *probes, const struct btf *kernel,
                      struct bpf_program *program)
{
    if (probes->options.who == WHO_DEVICE)
        return is_for_devices(program) || begins(program, "list_flights");
    if (is_for_one_call(program) || begins(program, "any_"))
        return is_for_one_call(program) == probes->by_fentry;
    if (begins(program, "follow_"))
        return probes->options.who == WHO_PROCESSES;
    if (begins(program, "aio_end"))
        return probes->options.sees_aio_end;
    /* A kernel can be built without these two. */
    if (begins(program, "memcg_"))
        return has_tracepoint(kernel, "mm_vmscan_memcg_reclaim_begin");
    return !begins(program, "uring_") || has_tracepoint(kernel, "io_uring_complete");
}

static struct bpf_program *program_named(const struct probes *probes, const char *name)
{
    return bpf_object__find_program_by_name(probes->object, name);
}

/* For a function or a tracepoint that has not the same name in every kernel. */
static void aim_at_any(struct bpf_program *program, const char *const *names)
{
    while (bpf_program__autoload(program) && *names &&
           bpf_program__set_attach_target(program, 0, *names))
        names++;
}

/* It frees the kernel's BTF, before libbpf reads a copy of its own. */
static void choose_programs(struct probes *probes, struct btf *kernel)
{
    static const char *const submits[] = {"io_uring_submit_req", "io_uring_submit_sqe", NULL};
    static const char *const syncs[] = {"__x64_sys_sync", "__do_sys_sync", "__ia32_sys_sync", NULL};
    probes->by_fentry = probes->options.who != WHO_DEVICE && !getenv("IOLAT_TRACE_TRACEPOINTS") &&
                        can_enter(kernel, "__x64_sys_msync");
    probes->options.sees_aio_end = probes->by_fentry && can_enter(kernel, "aio_complete");
    probes->options.can_cast = btf__find_by_name_kind(kernel, "bpf_rdonly_cast", BTF_KIND_FUNC) > 0;
    struct bpf_program *program;
    bpf_object__for_each_program(program, probes->object)
        bpf_program__set_autoload(program, is_wanted(probes, kernel, program));
    btf__free(kernel);
    aim_at_any(program_named(probes, "uring_submit"), submits);
    aim_at_any(program_named(probes, "enter_sync"), syncs);
    aim_at_any(program_named(probes, "leave_sync"), syncs);
}

static struct bpf_map *map_named(const struct probes *probes, const char *name)
{
    return bpf_object__find_map_by_name(probes->object, name);
}

int probes_map(const struct probes *probes, const char *name)
{
    return bpf_map__fd(map_named(probes, name));
}

static int on_notice(void *context, void *data, size_t size)
{
    (void)size;
    struct probes *probes = context;
    probes->take(probes->context, data);
    return 0;
}

static int refuse(const char *what, int error)
{
    if (error == EPERM)
        return refuse_privileges();
    fail(EXIT_REFUSED, "cannot trace: the kernel refused %s: %s", what, strerror(error));
    hint("IOLAT_TRACE_DEBUG=1 shows its reasons; iolat record needs no BPF");
    return EXIT_REFUSED;
}

int probes_load(struct probes *probes)
{
    int status = check_kernel();
    if (status)
        return status;
    if (!getenv("IOLAT_TRACE_DEBUG"))
        libbpf_set_print(NULL);
    /* The kernel's BTF takes megabytes, twice, and they are to go back to the system. */
    mallopt(M_MMAP_THRESHOLD, 128 * KIB);
    struct btf *kernel = btf__parse_raw("/sys/kernel/btf/vmlinux");
    if (!kernel) {
        fail(EXIT_REFUSED, "cannot trace: the kernel's BTF is not in /sys/kernel/btf/vmlinux");
        hint("mount /sys, or boot a kernel built with CONFIG_DEBUG_INFO_BTF; iolat record needs "
             "none");
        return EXIT_REFUSED;
    }
    LIBBPF_OPTS(bpf_object_open_opts, how, .object_name = "iolat");
    probes->object = must(bpf_object__open_mem(object_file, sizeof object_file, &how));
    choose_programs(probes, kernel);

    const struct options *options = &probes->options;
    bpf_map__set_initial_value(map_named(probes, ".rodata.options"), options, sizeof *options);
    if (!has_long_keys(options)) {
        bpf_map__set_max_entries(map_named(probes, "rows"), MOST_ROWS / 2);
        bpf_map__set_key_size(map_named(probes, "rows"), SHORT_KEY_SIZE);
        bpf_map__set_key_size(map_named(probes, "sleeps"), sizeof(uint64_t) + SHORT_KEY_SIZE);
    }
    if (!options->by_file)
        bpf_map__set_max_entries(map_named(probes, "named_files"), 1);
    if (bpf_object__load(probes->object) != 0)
        return refuse("the BPF programs", errno);
    probes->ring = ring_buffer__new(probes_map(probes, "notices"), on_notice, probes, NULL);
    return probes->ring ? EXIT_DONE : refuse("the ring buffer", errno);
}

/* Debian's kernel gives these events to CAP_SYS_ADMIN alone. */
static void attach_to_faults(struct probes *probes, const struct bpf_program *program)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = begins(program, "fault_end_major")
                                                  ? PERF_COUNT_SW_PAGE_FAULTS_MAJ
                                                  : PERF_COUNT_SW_PAGE_FAULTS_MIN,
                                    .sample_period = 1,
                                    .exclude_kernel = 1};
    for (int cpu = 0; cpu < libbpf_num_possible_cpus(); cpu++) {
        int fd = (int)syscall(SYS_perf_event_open, &event, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        struct bpf_link *link = fd < 0 ? NULL : bpf_program__attach_perf_event(program, fd);
        probes->misses_faults |= !link && errno != ENODEV; /* which is a CPU that is offline */
        if (link)
            APPEND(probes->links, link);
        else
            close(fd);
    }
}

int probes_attach(struct probes *probes)
{
    struct bpf_program *program;
    bpf_object__for_each_program(program, probes->object) {
        if (!bpf_program__autoload(program) || bpf_program__type(program) == BPF_PROG_TYPE_SYSCALL)
            continue;
        if (begins(program, "fault_end")) {
            attach_to_faults(probes, program);
            continue;
        }
        struct bpf_link *link = bpf_program__attach(program);
        if (!link)
            return refuse(bpf_program__section_name(program), errno);
        APPEND(probes->links, link);
        if (begins(program, "mark_threads"))
            probes->marking = link;
        else if (begins(program, "list_calls"))
            probes->listing = link;
    }
    return EXIT_DONE;
}

void probes_set_gate(struct probes *probes, bool open)
{
    bpf_map_update_elem(probes_map(probes, ".data.gate"), &(int){0}, &(uint32_t){open}, BPF_ANY);
}

static void iterate(struct probes *probes, const struct bpf_link *link)
{
    int fd = link ? bpf_iter_create(bpf_link__fd(link)) : -1;
    struct notice notice;
    for (size_t got = 0; fd >= 0;) {
        ssize_t size = read(fd, (char *)&notice + got, sizeof notice - got);
        /* It asks to be called again after a million objects with no output. */
        if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
            break;
        got = (got + (size_t)max64(size, 0)) % sizeof notice;
        if (size > 0 && !got)
            probes->take(probes->context, &notice);
    }
    close(fd);
}

void probes_mark_threads(struct probes *probes)
{
    iterate(probes, probes->marking);
}

void probes_drain(const struct probes *probes)
{
    ring_buffer__consume(probes->ring);
}

void probes_list(struct probes *probes)
{
    LIBBPF_OPTS(bpf_test_run_opts, run);
    iterate(probes, probes->listing);
    bpf_prog_test_run_opts(bpf_program__fd(program_named(probes, "list_flights")), &run);
    probes_drain(probes);
}

struct tallies probes_tallies(const struct probes *probes)
{
    struct tallies tallies = {0};
    bpf_map_lookup_elem(probes_map(probes, ".data.tallies"), &(int){0}, &tallies);
    return tallies;
}

uint64_t probes_misses(const struct probes *probes)
{
    uint64_t misses = 0;
    struct bpf_program *program;
    bpf_object__for_each_program(program, probes->object) {
        struct bpf_prog_info info = {0};
        uint32_t size = sizeof info;
        bool counts = is_for_devices(program) || is_for_one_call(program) ||
                      begins(program, "any_") || begins(program, "uring_") ||
                      begins(program, "aio_");
        if (counts && bpf_program__autoload(program) &&
            !bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
            misses += info.recursion_misses;
    }
    return misses;
}

struct symbol probes_symbol(const struct probes *probes, uint64_t address)
{
    struct symbol symbol = {.address = address};
    LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &symbol, .ctx_size_in = sizeof symbol);
    bpf_prog_test_run_opts(bpf_program__fd(program_named(probes, "name_symbol")), &run);
    /* Neither a module's name nor a compiler's suffix, as in f.isra.0, says what it does. */
    symbol.name[strcspn(symbol.name, " .")] = '\0';
    return symbol;
}

void probes_close(struct probes *probes)
{
    EACH(link, probes->links)
        bpf_link__destroy(*link);
    free(probes->links.items);
    ring_buffer__free(probes->ring);
    bpf_object__close(probes->object);
    *probes = (struct probes){0};
}

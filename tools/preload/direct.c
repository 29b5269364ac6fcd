#include "direct.h"
#include "shim.h"
#include "wrap.h"

bool libc_adds_nothing;

#if defined(__GLIBC__) && (defined(__x86_64__) || defined(__aarch64__))

#include <link.h>
#include <pthread.h>

static bool ever_cancelled;

struct library {
    uintptr_t inside;
    uintptr_t start; /* of the segment that holds that */
    uintptr_t end;
};

static int find_segment(struct dl_phdr_info *object, size_t size, void *context)
{
    struct library *library = context;
    (void)size;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        library->start = object->dlpi_addr + part->p_vaddr;
        library->end = library->start + part->p_memsz;
        if (part->p_type == PT_LOAD && library->inside - library->start < part->p_memsz)
            return 1;
    }
    return 0;
}

__attribute__((constructor)) static void check_what_comes_next(void)
{
    static const char *const names[] = {"read",     "write",  "pread",   "pwrite",   "pread64",
                                        "pwrite64", "preadv", "pwritev", "preadv64", "pwritev64"};
    if (libc_is_foreign())
        return;
    struct library libc = {.inside = (uintptr_t)find_next("gnu_get_libc_version")};
    if (!dl_iterate_phdr(find_segment, &libc))
        return;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if ((uintptr_t)find_next(names[i]) - libc.start >= libc.end - libc.start)
            return;
    IOLAT_STORE(libc_adds_nothing, !IOLAT_LOAD(ever_cancelled));
}

WRAP(int, pthread_cancel, (pthread_t thread))
{
    IOLAT_STORE(ever_cancelled, true);
    __atomic_store_n(&libc_adds_nothing, false, __ATOMIC_SEQ_CST);
    return NEXT(pthread_cancel)(thread);
}

#endif

/* What the library offers the shim and the command, which have their own copies of it. */
#ifndef LIB_REGISTRY_INNER_H
#define LIB_REGISTRY_INNER_H

#include <iolat/record.h>

/*
 * Bytes in the registry that the library leaves alone, zero at first; NULL if it has none. With
 * adds, a writer makes them. Everyone must ask for the same size.
 */
void *iolat_private_annex(iolat_registry *registry, size_t size, bool adds);

/* As iolat_registry_series, but a new one is refused unless there are fewer than most. */
int iolat_private_series(iolat_registry *registry, const iolat_label *labels, size_t count,
                         int most);

/* A path, or "..." and as much of its end as fits. */
void iolat_private_fit_path(char fitted[IOLAT_PATH_SIZE], const char *path);

/* As iolat_async_begin, on a descriptor. */
void iolat_private_async_begin(iolat_registry *registry, int series, int fd, iolat_async *async);

/* Whether an operation this slow would be kept among the slowest, and so needs its path. */
bool iolat_private_ranks(const iolat_registry *registry, size_t series, int64_t ns);

#endif

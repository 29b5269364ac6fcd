/* Known I/O on a file, in ways that moved between glibc 2.28 and 2.34. It prints glibc's version.
 */
#include <aio.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static char byte;

static void *read_often(void *fd)
{
    for (int i = 0; i < 100; i++)
        if (pread(*(int *)fd, &byte, 1, 0) != 1)
            _exit(1);
    return NULL;
}

/* As a plugin would, it loads librt late, and calls whichever aio_write comes first. */
static int write_asynchronously(int fd)
{
    struct aiocb request = {.aio_fildes = fd, .aio_buf = &byte, .aio_nbytes = 1};
    dlopen("librt.so.1", RTLD_NOW | RTLD_LOCAL);
    int (*submit)(struct aiocb *) = (int (*)(struct aiocb *))dlsym(RTLD_DEFAULT, "aio_write");
    int (*error_of)(struct aiocb *) = (int (*)(struct aiocb *))dlsym(RTLD_DEFAULT, "aio_error");
    int error = submit(&request) == 0 ? EINPROGRESS : errno;
    while (error == EINPROGRESS)
        error = error_of(&request);
    return error;
}

int main(int argc, char **argv)
{
    FILE *stream = fopen(argv[argc - 1], "w+");
    for (int i = 0; i < 20; i++)
        if (fputc('x', stream) < 0 || fflush(stream) != 0 || fdatasync(fileno(stream)) != 0)
            return 2;
    int fd = fileno(stream);
    pthread_t thread;
    if (pthread_create(&thread, NULL, read_often, &fd) || pthread_join(thread, NULL) ||
        write_asynchronously(fd))
        return 3;
    ((void (*)(int))dlsym(RTLD_DEFAULT, "closefrom"))(fd);
    return fcntl(fd, F_GETFD) >= 0 || puts(gnu_get_libc_version()) < 0;
}

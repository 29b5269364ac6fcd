executable('deny_io_uring', 'deny_io_uring.c')

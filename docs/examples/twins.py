"""Times sleeps through the exported twins of the inline functions: python3 twins.py"""

import ctypes
import time
from ctypes import c_double, c_int64, c_uint64, c_void_p


class Layout(ctypes.Structure):
    _fields_ = (("sub_bits", c_int64), ("floor_ns", c_int64), ("ceiling_ns", c_int64))


class Time(ctypes.Structure):
    _fields_ = (("ticks", c_int64),)


PRECISE = Layout(7, 1, 1 << 41)

# PyDLL keeps the interpreter's lock, which costs more to release than these calls take.
iolat = ctypes.PyDLL("libiolat.so.1")
iolat.iolat_hist_new.argtypes, iolat.iolat_hist_new.restype = [Layout], c_void_p
iolat.iolat_now.restype = Time
iolat.iolat_elapsed_ns.argtypes, iolat.iolat_elapsed_ns.restype = [Time], c_int64
iolat.iolat_hist_record.argtypes = [c_void_p, c_int64]
iolat.iolat_hist_count.argtypes, iolat.iolat_hist_count.restype = [c_void_p], c_uint64
iolat.iolat_hist_percentile.argtypes = [c_void_p, c_double, ctypes.POINTER(c_int64)]
iolat.iolat_hist_free.argtypes = [c_void_p]


def main() -> None:
    sleeps = iolat.iolat_hist_new(PRECISE)
    for _ in range(20):
        start = iolat.iolat_now()
        time.sleep(0.0005)
        iolat.iolat_hist_record(sleeps, iolat.iolat_elapsed_ns(start))
    median_ns = c_int64()
    iolat.iolat_hist_percentile(sleeps, 50, median_ns)
    print(f"{iolat.iolat_hist_count(sleeps)} sleeps, median {median_ns.value} ns")
    iolat.iolat_hist_free(sleeps)


if __name__ == "__main__":
    main()

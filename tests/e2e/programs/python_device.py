"""The simulated device through ctypes, for programs that test and time the Python monitors."""

from __future__ import annotations

import ctypes
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_size_t, c_uint64, c_void_p

for name in ("libascendcl.so", "libhccl.so"):
    ctypes.CDLL(name, ctypes.RTLD_GLOBAL)
# As in a linked program, a name means its first definition: libmspti.so's, if that was loaded earlier.
process = ctypes.CDLL(None)


def call(function: str, *arguments: object) -> None:
    status = getattr(process, function)(*arguments)
    assert status == 0, f"{function} gave {status}"


class Device:
    def __init__(self, number: int = 0) -> None:
        self.stream, self.binary, self.kernel = c_void_p(), c_void_p(), c_void_p()
        text = b"scale vector 2500"
        call("aclrtSetDevice", number)
        call("aclrtCreateStream", byref(self.stream))
        call("aclrtBinaryLoadFromData", text, c_size_t(len(text)), None, byref(self.binary))
        call("aclrtBinaryGetFunction", self.binary, b"scale", byref(self.kernel))

    def run(self, kernels: int) -> None:
        for _ in range(kernels):
            call("aclrtLaunchKernel", self.kernel, 1, None, c_size_t(0), self.stream)
        call("aclrtSynchronizeStream", self.stream)


def all_reduce(floats: int, times: int = 1) -> None:
    """Sums over devices 0 and 1."""
    comms = (c_void_p * 2)()
    call("HcclCommInitAll", 2, (ctypes.c_int32 * 2)(0, 1), comms)

    def run_rank(rank: int) -> None:
        device, values, comm = Device(rank), c_void_p(), c_void_p(comms[rank])
        call("aclrtMalloc", byref(values), c_size_t(4 * floats), 0)
        for _ in range(times):
            call("HcclAllReduce", values, values, c_uint64(floats), 4, 0, comm, device.stream)
        call("aclrtSynchronizeStream", device.stream)

    with ThreadPoolExecutor(2) as ranks:
        list(ranks.map(run_rank, (0, 1)))


call("aclInit", None)

"""Watches kernels and ranges from Python, on the simulated device, whose ACL it calls through ctypes.

PYTHONPATH=python LD_LIBRARY_PATH=build/sim/lib64 python3 examples/mspti/monitor.py
"""

import ctypes
import sys

import mstx
from mspti import KernelData, KernelMonitor, MsptiResult, MstxMonitor, RangeMarkerData

acl = ctypes.CDLL("libascendcl.so")


def check(status: object) -> None:
    if status not in (0, MsptiResult.MSPTI_SUCCESS):
        sys.exit(f"a call failed with {status}")


def on_kernel(kernel: KernelData) -> None:
    print(f"kernel {kernel.name}: {kernel.end - kernel.start} ns")


def on_range(span: RangeMarkerData) -> None:
    where = "host" if span.object_id.device_id < 0 else "device"
    print(f"range {span.id} on the {where}: {span.end - span.start} ns")


def run_steps() -> None:
    stream, binary, kernel = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    text = b"scale vector 2500"
    check(acl.aclInit(None))
    check(acl.aclrtSetDevice(0))
    check(acl.aclrtCreateStream(ctypes.byref(stream)))
    check(acl.aclrtBinaryLoadFromData(text, ctypes.c_size_t(len(text)), None, ctypes.byref(binary)))
    check(acl.aclrtBinaryGetFunction(binary, b"scale", ctypes.byref(kernel)))
    for step in range(3):
        span = mstx.range_start(f"step {step}", stream.value)
        check(acl.aclrtLaunchKernel(kernel, 1, None, ctypes.c_size_t(0), stream))
        mstx.range_end(span)
    check(acl.aclrtSynchronizeStream(stream))


if __name__ == "__main__":
    kernels, ranges = KernelMonitor(), MstxMonitor()
    check(kernels.start(on_kernel))
    check(ranges.start(range_cb=on_range))
    run_steps()
    check(kernels.stop())
    check(ranges.stop())

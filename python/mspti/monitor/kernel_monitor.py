from typing import Callable

from .._records import KERNEL
from ..activity_data import KernelData
from ..constant import MsptiResult
from .base_monitor import BaseMonitor


class KernelMonitor(BaseMonitor):
    """Reports each kernel that ran on a device."""

    def start(self, cb: Callable[[KernelData], object]) -> MsptiResult:
        return self._start(KERNEL, cb)

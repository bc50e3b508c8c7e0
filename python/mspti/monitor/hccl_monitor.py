from typing import Callable

from .._records import HCCL
from ..activity_data import HcclData
from ..constant import MsptiResult
from .base_monitor import BaseMonitor


class HcclMonitor(BaseMonitor):
    """Reports each HCCL call that passes through libmspti.so, with its bandwidth."""

    def start(self, cb: Callable[[HcclData], object]) -> MsptiResult:
        return self._start(HCCL, cb)

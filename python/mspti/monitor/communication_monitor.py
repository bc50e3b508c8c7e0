from typing import Callable

from .._records import COMMUNICATION
from ..activity_data import CommunicationData
from ..constant import MsptiResult
from .base_monitor import BaseMonitor


class CommunicationMonitor(BaseMonitor):
    """Reports each communication operator, from its first task's start to its last task's end."""

    def start(self, cb: Callable[[CommunicationData], object]) -> MsptiResult:
        return self._start(COMMUNICATION, cb)

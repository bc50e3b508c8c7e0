from __future__ import annotations

from typing import Any, Callable

from .._activity import Listener, subscriber
from .._library import library, loaded_too_early, refuse
from ..constant import Constant, MsptiActivityKind, MsptiResult


class BaseMonitor:
    """Callbacks run one at a time, on the library's thread or one that flushes. Class methods act on all."""

    _listener: Listener | None = None

    def _start(self, kind: MsptiActivityKind, receive: Callable[[Any], object]) -> MsptiResult:
        if not callable(receive):
            return refuse(f"the callback must be callable, not {receive!r}")
        obstacle = loaded_too_early(kind)
        if obstacle:
            advice = "import mspti before torch_npu and ACL, or put Cairn's libmspti.so in LD_PRELOAD"
            result = MsptiResult.MSPTI_ERROR_WITHOUT_LD_PRELOAD
            return refuse(f"{obstacle} was loaded first: {advice}", result)
        earlier, listener = self._listener, Listener(kind, receive)
        if earlier is not None and earlier in subscriber.listeners:
            result = subscriber.flush()
            earlier.receive = receive
            return result
        self._listener = listener
        return subscriber.add(listener)

    def stop(self) -> MsptiResult:
        """Returns when the callback has had all that the devices have finished."""
        listener, self._listener = self._listener, None
        return subscriber.remove(listener) if listener else MsptiResult.MSPTI_SUCCESS

    @classmethod
    def flush_all(cls) -> MsptiResult:
        return subscriber.flush()

    @classmethod
    def flush_period(cls, time_ms: int) -> MsptiResult:
        """Delivers records this often, and not only when a buffer is full. 0 ends that."""
        if not isinstance(time_ms, int) or not 0 <= time_ms < 1 << 32:
            return refuse(f"the flush period is a whole number of ms from 0 to 2**32 - 1, not {time_ms!r}")
        return MsptiResult(library.msptiActivityFlushPeriod(time_ms))

    @classmethod
    def set_buffer_size(cls, size: int) -> MsptiResult:
        """In MiB, from the next buffer on."""
        most = Constant.MAX_BUFFER_SIZE
        if not isinstance(size, int) or not 0 < size <= most:
            return refuse(f"the buffer size is a whole number of MiB from 1 to {most}, not {size!r}")
        subscriber.buffer_bytes = size << 20
        return MsptiResult.MSPTI_SUCCESS

"""The one subscriber that all monitors share: it lends buffers, and hands their records to listeners."""

from __future__ import annotations

import atexit
import os
import threading
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    PYFUNCTYPE,
    byref,
    c_char,
    c_int,
    c_size_t,
    c_uint64,
    c_void_p,
)
from typing import Any, Callable

from ._library import library, log, refuse
from ._records import KIND, LAYOUTS, Strings
from .constant import MsptiActivityKind, MsptiResult

_STRINGS_UNTIL_COMPLETED = 1

_libc = CDLL(None)
_malloc = PYFUNCTYPE(c_void_p, c_size_t)(("malloc", _libc))
_free = PYFUNCTYPE(None, c_void_p)(("free", _libc))
# This one keeps the GIL: giving it up would cost a switch interval a record while another thread computes.
_next_record = PYFUNCTYPE(c_int, c_void_p, c_size_t, c_void_p)(("msptiActivityGetNextRecord", library))


class Listener:
    """A started monitor."""

    def __init__(self, kind: MsptiActivityKind, receive: Callable[[Any], object]) -> None:
        self.kind: int = kind.value
        self.receive = receive
        self.failures = 0
        self.dropped_before = _dropped()

    def failed(self) -> None:
        self.failures += 1
        if self.failures == 1:
            log.exception("mspti: a callback raised; it still gets the other records")

    def report_losses(self) -> None:
        if self.failures > 1:
            log.error("mspti: a callback raised for %d records in all", self.failures)
        dropped = _dropped() - self.dropped_before
        if dropped > 0:
            log.warning("mspti: %d records were dropped; make the callbacks faster, or collect less", dropped)


def _dropped() -> int:
    count = c_uint64()
    library.cairnMsptiGetDroppedRecords(byref(count))
    return count.value


class Subscriber:
    def __init__(self) -> None:
        self.buffer_bytes = 8 << 20
        self.listeners: tuple[Listener, ...] = ()
        self._request = CFUNCTYPE(None, POINTER(c_void_p), POINTER(c_size_t), POINTER(c_size_t))(self._lend)
        self._complete = CFUNCTYPE(None, c_void_p, c_size_t, c_size_t)(self._take_back)
        # Never held across a flush, which waits for callbacks that may start and stop monitors.
        self._lock = threading.RLock()
        self._handle = c_void_p()
        self._own_kinds: set[int] = set()  # Each is enabled once and disabled once: the library counts.
        self._is_closed = False
        self._interrupts: dict[int, KeyboardInterrupt] = {}

    def _lend(self, buffer: Any, size: Any, most_records: Any) -> None:
        wanted = self.buffer_bytes
        buffer[0], size[0], most_records[0] = _malloc(wanted), wanted, 0

    def _take_back(self, buffer: int, _: int, valid: int) -> None:
        while self.listeners:
            try:
                self._deliver(buffer, valid)
                break
            except KeyboardInterrupt as interrupt:  # It cannot pass through C, so flush() raises it.
                self._interrupts[threading.get_ident()] = interrupt
        _free(buffer)

    def _deliver(self, buffer: int, valid: int) -> None:
        """Goes on from the library's place in the buffer."""
        memory, strings = (c_char * valid).from_address(buffer), Strings()
        record = c_size_t()
        cursor = byref(record)
        while _next_record(buffer, valid, cursor) == 0:
            offset = record.value - buffer
            (kind,) = KIND.unpack_from(memory, offset)
            for listener in self.listeners:
                if listener.kind == kind:
                    layout, convert = LAYOUTS[kind]
                    try:
                        listener.receive(convert(layout.unpack_from(memory, offset), strings))
                    except KeyboardInterrupt as interrupt:
                        self._interrupts[threading.get_ident()] = interrupt
                    except BaseException:  # Even SystemExit has nowhere to go.
                        listener.failed()

    def flush(self) -> MsptiResult:
        result = MsptiResult(library.msptiActivityFlushAll(1))
        interrupt = self._interrupts.pop(threading.get_ident(), None)
        if interrupt:
            raise interrupt
        return result

    def _enable(self, kind: int) -> int:
        status: int = (
            (0 if self._handle else library.msptiSubscribe(byref(self._handle), None, None))
            or library.msptiActivityRegisterCallbacks(self._request, self._complete)
            or library.cairnMsptiSetStringLifetime(_STRINGS_UNTIL_COMPLETED)
            or (0 if kind in self._own_kinds else library.msptiActivityEnable(kind))
        )
        if not status:
            self._own_kinds.add(kind)
        return status

    def _keep_only(self, listeners: tuple[Listener, ...]) -> None:
        self.listeners = listeners
        for kind in self._own_kinds - {listener.kind for listener in listeners}:
            self._own_kinds.discard(kind)
            library.msptiActivityDisable(kind)

    def add(self, listener: Listener) -> MsptiResult:
        if self._handle:
            self.flush()  # What came earlier is not for this one.
        with self._lock:
            if self._is_closed:
                return refuse("no monitor can start while Python exits", MsptiResult.MSPTI_ERROR_INNER)
            earlier = self.listeners
            self.listeners += (listener,)
            status = self._enable(listener.kind)
            if status:
                self._keep_only(earlier)
        return MsptiResult(status)

    def remove(self, listener: Listener) -> MsptiResult:
        try:
            return self.flush()
        finally:
            with self._lock:
                was_listening = listener in self.listeners
                self._keep_only(tuple(other for other in self.listeners if other is not listener))
            # Other threads' records since the flush would be reported as never delivered.
            library.msptiActivityFlushAll(1)
            if was_listening:
                listener.report_losses()

    def close(self) -> None:
        """After this the library calls no Python, which would crash once the interpreter is gone."""
        with self._lock:
            self._is_closed = True
        try:
            for listener in self.listeners:
                self.remove(listener)
        finally:
            self._keep_only(())
            if self._handle:
                library.msptiUnsubscribe(self._handle)

    def leave_parents_monitors(self) -> None:
        self._lock = threading.RLock()
        self._keep_only(())


subscriber = Subscriber()
atexit.register(subscriber.close)
os.register_at_fork(after_in_child=subscriber.leave_parents_monitors)

"""Marks and ranges for whichever profiler is in the process. Without one, the calls do nothing.

A stream is an aclrtStream as an integer, such as torch_npu's `current_stream().npu_stream`.
"""

from __future__ import annotations

from ctypes import byref, c_uint64

from ._tool import current_tool

__all__ = ["get_tool_id", "mark", "range_end", "range_start"]


def _arguments(message: str | None, stream: int | None) -> tuple[bytes | None, int | None]:
    if stream is not None:
        if not isinstance(stream, int):
            raise TypeError(f"stream must be an aclrtStream as an integer, or None, not {stream!r}")
        if not 0 <= stream < 1 << 64:
            raise OverflowError(f"stream {stream} is not an address")
    if message is None:
        return None, stream
    if not isinstance(message, str):
        raise TypeError(f"message must be a string, not {message!r}")
    if "\0" in message:
        raise ValueError("message has a NUL character")
    return message.encode(), stream


def mark(message: str | None = None, stream: int | None = None) -> None:
    """Marks this moment and, with a stream, the moment when the device gets there."""
    current_tool().mark(*_arguments(message, stream))


def range_start(message: str | None = None, stream: int | None = None) -> int:
    """Returns what range_end() takes, which is 0 if nothing is recorded."""
    return current_tool().range_start(*_arguments(message, stream))


def range_end(rangeId: int = 0) -> None:
    if not isinstance(rangeId, int):
        raise TypeError(f"rangeId must be the integer from range_start(), not {rangeId!r}")
    current_tool().range_end(rangeId)


def get_tool_id() -> int:
    """The profiler's number, or 0 without one."""
    number = c_uint64()
    current_tool().get_id(byref(number))
    return number.value

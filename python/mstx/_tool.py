"""mstx's injection: a profiler's InitInjectionMstx() fills a table of function pointers that we hand it."""

from __future__ import annotations

import ctypes
import os
import sys
import warnings
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_uint, c_uint64, c_void_p
from typing import Any, Callable

_CORE_MODULE = 1
_MARK, _RANGE_START, _RANGE_END, _GET_ID, _SLOTS = range(1, 6)

_slots = [c_void_p() for _ in range(_SLOTS)]
_table = (c_void_p * (_SLOTS + 1))(*map(ctypes.addressof, _slots))


def _hand_over(module: int, table: Any, size: Any) -> int:
    if module != _CORE_MODULE:
        return 1
    table[0], size[0] = ctypes.addressof(_table), _SLOTS
    return 0


_get_table = CFUNCTYPE(c_int, c_int, POINTER(c_void_p), POINTER(c_uint))(_hand_over)


def _injector() -> Callable[[object], int] | None:
    path = os.environ.get("MSTX_INJECTION_PATH")
    if path:
        try:
            return ctypes.CDLL(path).InitInjectionMstx
        except (OSError, AttributeError) as error:
            warnings.warn(f"MSTX_INJECTION_PATH names no profiler: {error}", RuntimeWarning, stacklevel=5)
    return getattr(ctypes.CDLL(None), "InitInjectionMstx", None)


def _has_mspti() -> bool:
    return "mspti.monitor" in sys.modules  # Imported once the library is loaded.


class Tool:
    def __init__(self) -> None:
        self.saw_mspti = _has_mspti()
        inject = _injector()
        self.is_present = inject is not None and inject(_get_table) == 0
        self.mark = self._function(_MARK, None, c_char_p, c_void_p)
        self.range_start = self._function(_RANGE_START, c_uint64, c_char_p, c_void_p)
        self.range_end = self._function(_RANGE_END, None, c_uint64)
        self.get_id = self._function(_GET_ID, None, c_void_p)

    def _function(self, slot: int, result: Any, *parameters: Any) -> Callable[..., int]:
        address = _slots[slot].value
        if self.is_present and address:
            return CFUNCTYPE(result, *parameters)(address)
        return lambda *_: 0


_found: list[Tool] = []


def current_tool() -> Tool:
    """Looks for a profiler at the first call, and once more if mspti is imported later."""
    if _found:
        tool = _found[-1]
        if tool.is_present or tool.saw_mspti or not _has_mspti():
            return tool
    _found[:] = [Tool()]
    return _found[-1]

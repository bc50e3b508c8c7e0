from __future__ import annotations

from typing import Callable

from .._library import library, refuse
from .._records import MARKER
from ..activity_data import MarkerData, RangeMarkerData
from ..constant import MsptiActivityFlag as Flag
from ..constant import MsptiResult
from .base_monitor import BaseMonitor

_STARTS = (Flag.MSPTI_ACTIVITY_FLAG_MARKER_START, Flag.MSPTI_ACTIVITY_FLAG_MARKER_START_WITH_DEVICE)
_INSTANTS = (
    Flag.MSPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS,
    Flag.MSPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS_WITH_DEVICE,
)


def _ignore(_: object) -> None:
    pass


def _switch_domain(switch: Callable[[bytes], int], name: str) -> MsptiResult:
    if not isinstance(name, str) or not name or "\0" in name:
        return refuse(f"a domain's name is a string that is not empty and has no NUL, not {name!r}")
    return MsptiResult(switch(name.encode()))


class MstxMonitor(BaseMonitor):
    """Reports marks, and ranges once they have ended. One made on a stream comes from the device too."""

    def start(
        self,
        mark_cb: Callable[[MarkerData], object] | None = _ignore,
        range_cb: Callable[[RangeMarkerData], object] | None = _ignore,
    ) -> MsptiResult:
        given = [cb for cb in (mark_cb, range_cb) if cb is not None]
        if not given or not all(map(callable, given)):
            return refuse(f"mark_cb, range_cb or both must be callable, not {mark_cb!r} and {range_cb!r}")
        on_mark = _ignore if mark_cb is None else mark_cb
        on_range = _ignore if range_cb is None else range_cb
        halves: dict[tuple[int, bool], MarkerData] = {}

        def receive(marker: MarkerData) -> None:
            if marker.flag in _INSTANTS:
                on_mark(marker)
                return
            key = marker.id, marker.object_id.device_id < 0
            other = halves.pop(key, None)
            if other is None:
                halves[key] = marker
                return
            # An end that another thread made can arrive before its start.
            first, last = (other, marker) if other.flag in _STARTS else (marker, other)
            identity = first.source_kind, first.id, first.object_id, first.name, first.domain
            on_range(RangeMarkerData(MARKER, *identity, first.timestamp, last.timestamp))

        return self._start(MARKER, receive)

    def enable_domain(self, domain_name: str) -> MsptiResult:
        """Domains start enabled, and are switched for the whole process."""
        return _switch_domain(library.msptiActivityEnableMarkerDomain, domain_name)

    def disable_domain(self, domain_name: str) -> MsptiResult:
        return _switch_domain(library.msptiActivityDisableMarkerDomain, domain_name)

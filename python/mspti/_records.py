"""Turns the packed records of mspti.h into data classes."""

import ctypes
import struct
from typing import Any, Callable

from .activity_data import CommunicationData, HcclData, KernelData, MarkerData, MsptiObjectId
from .constant import (
    MsptiActivityFlag,
    MsptiActivityKind,
    MsptiActivitySourceKind,
    MsptiCommunicationDataType,
)

MARKER = MsptiActivityKind.MSPTI_ACTIVITY_KIND_MARKER
KERNEL = MsptiActivityKind.MSPTI_ACTIVITY_KIND_KERNEL
HCCL = MsptiActivityKind.MSPTI_ACTIVITY_KIND_HCCL
COMMUNICATION = MsptiActivityKind.MSPTI_ACTIVITY_KIND_COMMUNICATION

# Calling an Enum takes several times as long as these look-ups.
_FLAGS = {flag.value: flag for flag in MsptiActivityFlag}
_SOURCES = {source.value: source for source in MsptiActivitySourceKind}
_DATA_TYPES = {data_type.value: data_type for data_type in MsptiCommunicationDataType}
_UNKNOWN_TYPE = MsptiCommunicationDataType.MSPTI_ACTIVITY_COMMUNICATION_INVALID_TYPE

Fields = tuple[Any, ...]


class Strings(dict[int, str]):
    """Texts by address. Good for one buffer, after which an address may be used again."""

    def __missing__(self, address: int) -> str:
        text = self[address] = ctypes.string_at(address).decode(errors="replace") if address else ""
        return text


def _marker(fields: Fields, strings: Strings) -> MarkerData:
    flag, source, timestamp, mark, major, minor, name, domain = fields
    place = MsptiObjectId(-1, -1, major, minor) if source else MsptiObjectId(major, minor, -1, -1)
    return MarkerData(
        MARKER, _FLAGS[flag], _SOURCES[source], timestamp, mark, place, strings[name], strings[domain]
    )


def _kernel(fields: Fields, strings: Strings) -> KernelData:
    start, end, device, stream, correlation, core, name = fields
    return KernelData(KERNEL, start, end, device, stream, correlation, strings[core], strings[name])


def _hccl(fields: Fields, strings: Strings) -> HcclData:
    start, end, device, stream, bandwidth, name, group = fields
    return HcclData(HCCL, start, end, device, stream, bandwidth, strings[name], strings[group])


def _communication(fields: Fields, strings: Strings) -> CommunicationData:
    code, count, device, stream, start, end, algorithm, name, group, correlation = fields
    data_type = _DATA_TYPES.get(code, _UNKNOWN_TYPE)
    texts = strings[algorithm], strings[name], strings[group]
    return CommunicationData(COMMUNICATION, data_type, count, device, stream, start, end, *texts, correlation)


KIND = struct.Struct("=I")
LAYOUTS: dict[int, tuple[struct.Struct, Callable[[Fields, Strings], object]]] = {
    MARKER.value: (struct.Struct("=4xIIQQIIQQ"), _marker),
    KERNEL.value: (struct.Struct("=4xQQIIQQQ"), _kernel),
    HCCL.value: (struct.Struct("=4xQQIIdQQ"), _hccl),
    COMMUNICATION.value: (struct.Struct("=4xIQIIQQQQQQ"), _communication),
}

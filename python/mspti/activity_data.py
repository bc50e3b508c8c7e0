"""What callbacks receive. Times are nanoseconds since the Unix epoch. The objects may be kept and pickled."""

from dataclasses import dataclass

from .constant import (
    MsptiActivityFlag,
    MsptiActivityKind,
    MsptiActivitySourceKind,
    MsptiCommunicationDataType,
)


@dataclass
class KernelData:
    kind: MsptiActivityKind
    start: int
    end: int
    device_id: int
    stream_id: int
    correlation_id: int
    type: str
    name: str


@dataclass
class HcclData:
    kind: MsptiActivityKind
    start: int
    end: int
    device_id: int
    stream_id: int
    bandwidth: float  # GB/s
    name: str
    comm_name: str


@dataclass
class CommunicationData:
    kind: MsptiActivityKind
    data_type: MsptiCommunicationDataType
    count: int
    device_id: int
    stream_id: int
    start: int
    end: int
    alg_type: str
    name: str
    comm_name: str
    correlation_id: int


@dataclass
class MsptiObjectId:
    """A thread or a stream. The other pair is -1."""

    process_id: int
    thread_id: int
    device_id: int
    stream_id: int


@dataclass
class MarkerData:
    kind: MsptiActivityKind
    flag: MsptiActivityFlag
    source_kind: MsptiActivitySourceKind
    timestamp: int
    id: int
    object_id: MsptiObjectId
    name: str
    domain: str


@dataclass
class RangeMarkerData:
    kind: MsptiActivityKind
    source_kind: MsptiActivitySourceKind
    id: int
    object_id: MsptiObjectId
    name: str
    domain: str
    start: int
    end: int

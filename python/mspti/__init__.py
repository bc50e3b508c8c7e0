"""Monitors that hand kernels, collectives and mstx marks to Python functions.

Importing this package loads libmspti.so. Import it before torch_npu or ACL, or preload the library.
"""

from . import _library  # noqa: F401
from .activity_data import CommunicationData, HcclData, KernelData, MarkerData, MsptiObjectId, RangeMarkerData
from .constant import (
    MsptiActivityFlag,
    MsptiActivityKind,
    MsptiActivitySourceKind,
    MsptiCommunicationDataType,
    MsptiResult,
)
from .monitor.communication_monitor import CommunicationMonitor
from .monitor.hccl_monitor import HcclMonitor
from .monitor.kernel_monitor import KernelMonitor
from .monitor.mstx_monitor import MstxMonitor

__all__ = [
    "CommunicationData",
    "CommunicationMonitor",
    "HcclData",
    "HcclMonitor",
    "KernelData",
    "KernelMonitor",
    "MarkerData",
    "MsptiActivityFlag",
    "MsptiActivityKind",
    "MsptiActivitySourceKind",
    "MsptiCommunicationDataType",
    "MsptiObjectId",
    "MsptiResult",
    "MstxMonitor",
    "RangeMarkerData",
]

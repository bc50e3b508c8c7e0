"""Synthetic raw captures whose right export is known.

This package shares nothing with the C code, so that a misreading of the format on one side fails a test.
`test_export_vendor.py` checks it in turn against the vendor's parser.

    chips.py      what differs between chips: add a chip here
    records.py    the bytes of each kind of record: add a kind here
    capture.py    launches tasks and logs what the host and the device would
    files.py      writes the metadata and the slices, and damages them
    workloads.py  ready-made and random sequences of launches
    metrics.py    the PMU columns that a task should get
"""

from .capture import AI_CPU, CUBE, MIX_CUBE, MIX_VECTOR, VECTOR, Capture, Tensor
from .chips import A2, ASCEND_310B, CHIPS

__all__ = [
    "A2",
    "AI_CPU",
    "ASCEND_310B",
    "CHIPS",
    "CUBE",
    "MIX_CUBE",
    "MIX_VECTOR",
    "VECTOR",
    "Capture",
    "Tensor",
]

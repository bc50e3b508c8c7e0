"""Finds and loads Cairn's libmspti.so."""

from __future__ import annotations

import ctypes
import logging
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from .constant import MsptiActivityKind, MsptiResult

NAME = "libmspti.so"
VARIABLE = "CAIRN_MSPTI_LIBRARY"

log = logging.getLogger("mspti")


def refuse(reason: str, result: MsptiResult = MsptiResult.MSPTI_ERROR_INVALID_PARAMETER) -> MsptiResult:
    log.error("mspti: %s", reason)
    return result


def _places() -> Iterator[str]:
    if os.environ.get(VARIABLE):
        yield os.environ[VARIABLE]
        return
    # Before the loader's path, on which CANN puts its own library of this name.
    msprof = shutil.which("msprof")
    if msprof:
        directory = Path(msprof).resolve().parents[1] / "lib"
        if (directory / "cairn").is_dir():
            yield str(directory / NAME)
    yield NAME


def _loaded(name: str, mode: int = os.RTLD_LOCAL) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(name, mode | os.RTLD_NOLOAD)
    except OSError:
        return None


def _load() -> ctypes.CDLL:
    errors = []
    for place in _places():
        try:
            return ctypes.CDLL(place, os.RTLD_GLOBAL)
        except OSError as error:
            errors.append(str(error))
    raise ImportError(
        f"cannot load Cairn's {NAME} ({'; '.join(errors)}). "
        f"Set {VARIABLE} to its path, or put Cairn's bin directory first in PATH."
    )


# Global, so that libraries loaded later bind to its wrappers, and their copies of mstx find it.
_preloaded = _loaded(NAME, os.RTLD_GLOBAL)
_follows_hccl = not _preloaded and _loaded("libhccl.so") is not None
library = _preloaded or _load()
if not hasattr(library, "cairnMsptiGetDroppedRecords"):
    raise ImportError(
        f"the library that was found as {NAME} is not Cairn's. "
        f"Set {VARIABLE} to the path of Cairn's, and preload no other."
    )


def loaded_too_early(kind: MsptiActivityKind) -> str | None:
    """The library, if any, that came before ours and so keeps records of this kind from it."""
    if kind is MsptiActivityKind.MSPTI_ACTIVITY_KIND_MARKER:
        return None
    profapi = _loaded("libprofapi.so")
    if profapi and not hasattr(profapi, "cairn_mspti_api"):  # Ours leads to the collector, which has this.
        return "CANN's libprofapi.so"
    return "libhccl.so" if _follows_hccl and kind is MsptiActivityKind.MSPTI_ACTIVITY_KIND_HCCL else None

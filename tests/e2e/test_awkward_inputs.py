"""The inputs of bench/all are what they claim to be, so that its timings are of real work."""

import json
import subprocess

import pytest

from synthetic import awkward

COUNT = 400
ROWS = {
    "streams": ("op_summary", COUNT),
    "stream_lives": ("op_summary", COUNT),
    "threads": ("op_summary", COUNT),
    "names": ("op_statistic", COUNT),
    "slices": ("op_summary", COUNT),
    "shapes": ("op_summary", COUNT // 20),
    "devices": ("op_statistic", 16),
    "groups": ("task_time", COUNT),
    "long_collective": ("task_time", COUNT + 10),
    "models": ("fusion_op", COUNT // 4),
    "iterations": ("step_trace", COUNT // 4),
    "graphs": ("op_summary", COUNT),
    "ranges": ("msprof_tx", COUNT),
    "stream_marks": ("msprof_tx", COUNT // 2),
    "allocations": ("operator_memory", COUNT),
    "processes": ("process_mem", COUNT // 10),
}


@pytest.mark.parametrize("name", ROWS)
def test_every_record_is_exported(build, tmp_path, name):
    capture, (report, rows) = tmp_path / "PROF_input", ROWS[name]
    getattr(awkward, name)(COUNT, capture)
    command = [build / "bin/msprof", "--export=on", "--no-db", f"--output={capture}"]
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    receipt = json.loads((capture / "mindstudio_profiler_output/export_report.json").read_text())
    assert not receipt["losses"]
    assert [
        file["rows"] for file in receipt["files"] if f"/{report}_2" in file["name"] and ".csv" in file["name"]
    ] == [rows]

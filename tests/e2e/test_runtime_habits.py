"""What CANN's own runtime sends, beyond what the reports need."""

import struct

from simulated import Run


def test_the_queues_of_streams_need_no_note(build, export, tmp_path):
    run = Run(build, tmp_path, "a2")
    record = struct.pack("<HHIIIQHxxIHHH26x", 0x5A5A, 5000, 807, 1, 16, 1, 0, 2, 4, 0, 0)
    run.write("host/data/unaging.compact.stream_sq_info", record)
    run.write("host/data/unaging.compact.novelty", record)
    said = export(run.path, "--strict", dest=tmp_path / "again").process.stdout
    assert "novelty" in said
    assert "stream_sq_info" not in said


def test_counters_without_task_times_are_no_loss(build, export, tmp_path):
    run = Run(build, tmp_path, "a2", "--task-time=off", "--ai-core=on")
    assert run.records("ffts_profile.data.0", "128s")
    assert "run with --task-time=on" in export(run.path, "--strict", dest=tmp_path / "again").process.stdout

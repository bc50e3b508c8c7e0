"""The AI CPU's operators, data preparation and queue."""

from struct import pack

import pytest

from reports import ns
from synthetic import A2, AI_CPU, CHIPS, VECTOR, Capture, system
from synthetic.chips import OLDER_CHIPS

US = 1000
QUEUE_TEXT = b"Node:GetNext_dequeue_wait, queue size:3, Run start:500, Run end:520\n\0"


def write(prof, chip=A2, form="records"):
    capture = Capture(chip)
    tasks = []
    for name in ("Unique", "Where"):
        tasks.append(capture.kernel(name, AI_CPU, 40 * US))
        capture.kernel("Add", VECTOR, 10 * US)
    files, clock = capture.write(prof), capture.clocks[0]
    batch = system.preparation_body(b"Dequeue", b"train", 5)
    stamp = clock.monotonic + 1500 * US
    if form == "records":
        records = [
            system.aicpu_record(0, 0, pack("<HH4x", task.stream, task.id) + system.run_body(clock, task))
            for task in reversed(tasks)
        ]
        records += [
            system.aicpu_record(1, stamp, batch),
            system.aicpu_record(3, 0, pack("<I4x3Q", 1, 3, 500, 520)),
        ]
        streams = {"aicpu.data": b"".join(records)}
    else:
        runs = (
            pack("<4H", 0x5A5A, 60, task.stream, task.id) + system.run_body(clock, task) for task in tasks
        )
        text = (
            f"[{stamp}] Last queue dequeue, source:train, index:0, size:5\n\0[1] Enqueue, a:1, b:2, c:3\n\0"
        )
        streams = {
            "DATA_PREPROCESS.AICPU": b"".join(runs),
            "DATA_PREPROCESS.DP": text if form == "text" else pack("<HH4xQ", 0x5A5A, 100, stamp) + batch,
            "DATA_PREPROCESS.AICPUMI": QUEUE_TEXT,
        }
    for name, data in streams.items():
        system.add_stream(files, 0, name, data)
    return files, tasks


@pytest.mark.parametrize("form", ["records", "binary", "text"])
def test_reports(export, prof, form):
    files, tasks = write(prof, form=form)
    result, epoch = export(prof), files.capture.clocks[0].epoch
    assert result.process.stderr == ""
    assert [(ns(row.pop("Timestamp(us)")), *row.values()) for row in result.csv("aicpu")] == [
        (task.start + 2000, "0", name, "11.000", "3.000", "37.000", "2.000", "40.000", "2", str(task.id))
        for task, name in zip(tasks, ("Unique", "Where"))
    ]
    action = "Last queue dequeue" if form == "text" else "Dequeue"
    assert [(ns(row.pop("Timestamp(us)")), *row.values()) for row in result.csv("dp")] == [
        (epoch + 1500 * US, "0", action, "train", "5")
    ]
    assert [tuple(row.values()) for row in result.csv("aicpu_mi")] == [
        ("0", "GetNext_dequeue_wait", "500", "520", "3")
    ]


def test_preparation_on_the_device_clock_and_an_unknown_type(export, prof):
    files, _ = write(prof)
    clock = files.capture.clocks[0]
    batch = system.aicpu_record(1, clock(1200 * US), system.preparation_body(b"x" * 16, b"\xff", 1))
    system.add_stream(files, 0, "aicpu.data", batch + system.aicpu_record(77, 0, b""))
    result = export(prof)
    [row] = result.csv("dp")
    assert (ns(row["Timestamp(us)"]), row["Action"], row["Source"]) == (
        clock.epoch + 1200 * US,
        "x" * 16,
        "\ufffd",
    )
    assert "1 record of types that are not exported, such as 77" in result.process.stdout


@pytest.mark.parametrize("form", ["records", "binary", "text"])
@pytest.mark.parametrize("chip", CHIPS + OLDER_CHIPS, ids=str)
def test_the_vendor_agrees(export, vendor_export, assert_same_export, prof, tmp_path, chip, form):
    write(prof, chip, form)
    vendor_export(prof)
    assert_same_export(prof, export(prof, dest=tmp_path / "ours").root)

"""The two databases and the two communication files of `cairn torch`."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from synthetic.capture import PID, US
from synthetic.communication import Communicator, copy, wait
from synthetic.memory import INSTANT, mark, op_memory
from torch_jobs import torch_job
from torch_runs import BLOCK_FREE, FREE, MALLOC, OUTPUT, Run, convert

MB = 1_000_000
PYTORCH = "ascend_pytorch_profiler_0.db"
LAUNCHED = """
    SELECT s.value, count(*) FROM PYTORCH_API p JOIN STRING_IDS s ON s.id = p.name
    JOIN CONNECTION_IDS c ON c.id = p.connectionId JOIN TASK t ON t.connectionId = c.connectionId
    JOIN COMPUTE_TASK_INFO USING (globalTaskId) GROUP BY 1"""


def rows(directory, database, sql):
    with closing(sqlite3.connect(f"file:{directory / OUTPUT / database}?mode=ro", uri=True)) as db:
        return db.execute(sql).fetchall()


def document(directory, name):
    return json.loads((directory / OUTPUT / f"{name}.json").read_text())


def converted(build, tmp_path, run, *flags):
    directory = run.write(tmp_path)
    convert(build, directory, *flags)
    return directory


def test_operators_with_their_inputs_stacks_and_kernels(build, tmp_path):
    run = Run()
    run.op("aten::add", 900, 2000, shapes="2,3;4", stack="a.py(1): f;b.py(2): g")
    run.op("aten::view", 2100, 2200, stack="a.py(1): f;b.py(2): g")
    run.launch_at(1000)
    run.capture.kernel("Add")
    directory = converted(build, tmp_path, run)
    shown = "(SELECT value FROM STRING_IDS WHERE id = {})".format
    start = run.epoch + 900 * US
    columns = f"{shown('name')}, startNs, globalTid, {shown('inputShapes')}, callchainId, type"
    assert rows(directory, PYTORCH, f"SELECT {columns} FROM PYTORCH_API") == [
        ("aten::add", str(start), PID << 32 | PID, "2,3;\r\n4", 0, 50001),
        ("aten::view", str(start + 1200 * US), PID << 32 | PID, None, 0, 50001),
    ]
    chains = "SELECT c.id, value, stackDepth FROM PYTORCH_CALLCHAINS c JOIN STRING_IDS s ON s.id = stack"
    assert rows(directory, PYTORCH, chains) == [(0, "a.py(1): f", 0), (0, "b.py(2): g", 1)]
    assert rows(directory, PYTORCH, LAUNCHED) == [("aten::add", 1)]
    assert rows(directory, PYTORCH, "SELECT * FROM RANK_DEVICE_MAP") == [(0, 0)]
    assert rows(directory, PYTORCH, "SELECT value FROM META_DATA WHERE name = 'job'") == [('"test"',)]


def test_memory_in_bytes_and_nanoseconds(build, tmp_path):
    run = Run()
    run.op("aten::empty", 100, 200)
    run.memory(150, MALLOC, 4096, 512, 512)
    run.memory(300, FREE, 4096, -512, 0)
    run.memory(400, BLOCK_FREE, 4096, -512, 0)
    run.memory(500, MALLOC, 8192, 64, 64, workspace=True)
    directory = converted(build, tmp_path, run)
    blocks = """SELECT value, size, duration, activeDuration, releaseTotalAllocated, streamPtr
        FROM OP_MEMORY LEFT JOIN STRING_IDS ON id = name"""
    assert rows(directory, PYTORCH, blocks) == [
        ("aten::empty", 512, 150 * US, 250 * US, 0, 77),
        ("", 64, None, None, None, 77),
    ]
    levels = "SELECT value, totalAllocated FROM MEMORY_RECORD CROSS JOIN STRING_IDS ON id = component"
    paired = [(side, size) for size in (512, 0, 0) for side in ("PTA", "PTA+GE")]
    assert rows(directory, PYTORCH, levels) == [*paired, ("WORKSPACE", 64)]


def with_ge_memory():
    run = Run()
    run.capture.kernel("Add")
    run.op("aten::empty", 100, 200)
    run.memory(150, MALLOC, 4096, 512, 512)
    op_memory(run.capture, "Conv", 64, 1000, 300 * US, 1000, 2000)
    run.memory(400, FREE, 4096, -512, 0)
    op_memory(run.capture, "Conv", 64, -1000, 500 * US, 0, 2000)
    return run


def test_cann_memory_joins_pytorch_memory(build, tmp_path):
    directory = converted(build, tmp_path, with_ge_memory())
    levels = """SELECT value, totalAllocated, streamPtr FROM MEMORY_RECORD
        CROSS JOIN STRING_IDS ON id = component"""
    assert rows(directory, PYTORCH, levels)[2:6] == [
        ("GE", 1000, None),
        ("PTA+GE", 1512, 77),
        ("PTA", 0, 77),
        ("PTA+GE", 1000, 77),
    ]
    blocks = "SELECT value, size, duration FROM OP_MEMORY CROSS JOIN STRING_IDS ON id = name"
    assert rows(directory, PYTORCH, blocks) == [("aten::empty", 512, 250 * US), ("Conv", 1000, 200 * US)]


def test_a_queued_mark_is_connected_to_its_operator(build, tmp_path, monkeypatch):
    monkeypatch.setattr("torch_runs.QUEUE_THREAD", PID)
    run = Run()
    run.capture.kernel("Add")
    run.op("mstx_mark_op", 1000, 1010)
    run.queue(1, 1002, 1020, 1040)
    mark(run.capture, b"here", 1030 * US, 1030 * US, INSTANT, number=3)
    directory = converted(build, tmp_path, run)
    marked = """SELECT value FROM PYTORCH_API p JOIN STRING_IDS s ON s.id = p.name
        JOIN CONNECTION_IDS c ON c.id = p.connectionId
        JOIN MSTX_EVENTS m ON m.connectionId = c.connectionId"""
    assert rows(directory, PYTORCH, marked) == [("mstx_mark_op",)]


def communicating(level="Level1", steps=True):
    """Step 7 has three all-reduces at 20, 40 and 10 GB/s and a receive. Step 8 has one reduce-scatter."""
    run = Run(level)
    world = Communicator(run.capture)
    run.launch_at(1000)
    run.capture.kernel("first", duration=50 * US)
    for us in (100, 50, 200):
        world.launch("hcom_allReduce_", [wait(10), copy(us, 2 * MB)])
    world.launch("hcom_receive_", [wait(30), copy(20, MB, peer=2)])
    run.launch_at(11000)
    run.capture.kernel("second", duration=70 * US)
    world.launch("hcom_reduceScatter_", [copy(25, MB)])
    for number, start in ((7, 900), (8, 10900)) if steps else ():
        run.op(f"ProfilerStep#{number}", start, start + 9000)
        run.op("aten::work", start + 10, start + 8000)
        run.queue(number, start + 20, start + 50, start + 7000)
    return run


def test_communication_by_step_and_class(build, tmp_path):
    directory = converted(build, tmp_path, communicating())
    times = document(directory, "communication")
    assert {step: {kind: len(ops) for kind, ops in kinds.items()} for step, kinds in times.items()} == {
        "step7": {"p2p": 2, "collective": 4},
        "step8": {"p2p": 0, "collective": 2},
    }
    total = times["step7"]["collective"]["Total Op Info"]
    assert total["Communication Time Info"]["Transit Time(ms)"] == 0.35
    assert total["Communication Bandwidth Info"]["HCCS"] == {
        "Transit Time(ms)": 0.35,
        "Transit Size(MB)": 6,
        "Size Distribution": {"2.0": [3, 0.35]},
    }
    listed = "SELECT step, type, count(*) FROM CommAnalyzerTime GROUP BY 1, 2"
    assert rows(directory, "analysis.db", listed) == [
        ("step7", "collective", 3),
        ("step7", "p2p", 1),
        ("step8", "collective", 1),
    ]


def test_links_are_ranked_by_bandwidth(build, tmp_path):
    directory = converted(build, tmp_path, communicating())
    matrix = document(directory, "communication_matrix")
    expected = {"top1": 40, "middle": 20, "bottom1": 10, "bottom2": 20, "bottom3": 40, "total": 17.1429}
    expected = {f"allreduce-{place}": bandwidth for place, bandwidth in expected.items()}
    ranked = matrix["step7"]["collective"]
    assert {key.split("@")[0]: links["0-1"]["Bandwidth(GB/s)"] for key, links in ranked.items()} == expected
    alone = [key.split("@")[0] for key in matrix["step8"]["collective"]]
    assert alone == ["reduce-top1", "reduce-middle", "reduce-bottom1", "reduce-total"]
    stored = "SELECT hccl_op_name, bandwidth FROM CommAnalyzerMatrix WHERE step = 'step7' AND type != 'p2p'"
    assert dict(rows(directory, "analysis.db", stored)) == expected


def covered(spans):
    """In microseconds, by counting each nanosecond."""
    return len({ns for start, end in spans for ns in range(start, end)}) / 1000


def test_step_times_are_those_of_the_tasks(build, tmp_path):
    directory = converted(build, tmp_path, communicating())
    kernels = rows(
        directory, PYTORCH, "SELECT startNs, endNs FROM TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId)"
    )
    collectives = rows(directory, PYTORCH, "SELECT startNs, endNs FROM COMMUNICATION_OP ORDER BY 1")
    (start, _), _ = rows(directory, PYTORCH, "SELECT startNs, endNs FROM STEP_TIME")
    work = [kernels[0], *collectives[:4]]
    first, last = min(work)[0], max(end for _, end in work)
    whole, exposed, bubble = (last - first) / 1000, covered(work) - 50, covered(work[-1:])
    talking = covered(work[1:])
    seventh, eighth = rows(directory, "analysis.db", "SELECT * FROM StepTraceTime")
    assert (seventh[:3], eighth[:3]) == ((0, "7", 50), (0, "8", 70))
    assert seventh[3:] == pytest.approx(
        (
            exposed,
            talking - exposed,
            talking,
            whole - covered(work),
            whole - bubble,
            bubble,
            exposed - bubble,
            (first - start) / 1000,
        )
    )


def test_without_framework_everything_is_one_step(build, tmp_path):
    directory = converted(build, tmp_path, communicating(steps=False))
    assert list(document(directory, "communication")) == ["step"]
    assert rows(directory, "analysis.db", "SELECT step, computing, preparing FROM StepTraceTime") == [
        (None, 120, 0)
    ]


def test_an_operator_outside_every_step_is_told_of(build, tmp_path):
    run = communicating()
    run.launch_at(30000)
    Communicator(run.capture, "late", stream=9).launch("hcom_broadcast_", [copy(25, MB)])
    (account,) = convert(build, run.write(tmp_path))
    assert sum("1 communication operator started outside every step" in n for n in account["notes"]) == 2


def test_level_0_has_step_times_alone(build, tmp_path):
    directory = communicating("Level0").write(tmp_path)
    (account,) = convert(build, directory)
    assert "Level0 records no sizes or links" in json.dumps(account["absent"])
    assert not list((directory / OUTPUT).glob("communication*"))
    assert rows(directory, "analysis.db", "SELECT name FROM sqlite_master") == [("StepTraceTime",)]


def test_a_chosen_step(build, tmp_path):
    directory = converted(build, tmp_path, communicating(), "--step=8")
    assert list(document(directory, "communication_matrix")) == ["step8"]
    assert rows(directory, PYTORCH, "SELECT id FROM STEP_TIME") == [(8,)]
    assert rows(directory, "analysis.db", "SELECT step, computing FROM StepTraceTime") == [("8", 70)]


def test_without_a_device_there_is_no_analysis(build, tmp_path):
    directory = torch_job(build, tmp_path, "--memory", "--ranks=2")
    shutil.rmtree(next(directory.glob("PROF_*")))
    convert(build, directory)
    assert rows(directory, PYTORCH, "SELECT * FROM RANK_DEVICE_MAP") == [(0, -1)]
    assert rows(directory, PYTORCH, "SELECT count(*) FROM STEP_TIME") == [(3,)]
    assert not (directory / OUTPUT / "analysis.db").exists()


def test_every_connection_of_a_whole_job_has_its_other_end(build, tmp_path):
    directory = torch_job(build, tmp_path, "--all", "--ranks=2", "--operators=3000")
    convert(build, directory, "--type=db")
    assert rows(directory, PYTORCH, "PRAGMA integrity_check") == [("ok",)]
    ends = """SELECT DISTINCT count(*) + (c.connectionId IN (SELECT connectionId FROM CANN_API))
        FROM CONNECTION_IDS c JOIN PYTORCH_API p ON p.connectionId = c.id GROUP BY c.connectionId"""
    assert rows(directory, PYTORCH, ends) == [(2,)]
    ((kernels,),) = rows(directory, PYTORCH, "SELECT count(*) FROM COMPUTE_TASK_INFO")
    assert sum(count for _, count in rows(directory, PYTORCH, LAUNCHED)) == kernels
    kinds = "SELECT DISTINCT e.name FROM PYTORCH_API JOIN ENUM_API_TYPE e ON id = type ORDER BY 1"
    assert rows(directory, PYTORCH, kinds) == [("op",), ("queue",), ("trace",)]

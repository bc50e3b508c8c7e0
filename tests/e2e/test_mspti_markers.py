"""MARKER and COMMUNICATION records, from programs that preload libmspti.so, alone and beside msprof."""

import functools
import os
import subprocess
import time
from collections import Counter, namedtuple
from pathlib import Path

import pytest

from compiling import compile_on_simulator
from profiled import captures, msprof
from reports import Export

HOST, DEVICE = 0, 1
INSTANT, START, END, INSTANT_ON_STREAM, START_ON_STREAM, END_ON_STREAM = 1, 2, 4, 8, 16, 32
Marker = namedtuple("Marker", "source flag id time owner part domain name")
Operator = namedtuple("Operator", "device start end correlation name type count algorithm group")


def lines(process, title, make=lambda *fields: fields):
    assert process.returncode == 0, process.stdout + process.stderr
    rows = [line.split("|")[1:] for line in process.stdout.splitlines() if line.startswith(f"{title}|")]
    return [make(*(int(field) if field.isdigit() else field for field in row)) for row in rows]


@pytest.fixture(scope="module")
def program(build, tmp_path_factory):
    @functools.cache
    def compile_once(name):
        binary = tmp_path_factory.mktemp("bin") / name
        source = Path(__file__).parent / f"programs/mspti_{name}.c"
        return compile_on_simulator(
            build, source, binary, "-lmspti", "-lascendcl", "-lms_tools_ext", "-lhccl"
        )

    return compile_once


@pytest.fixture
def run(build, program, tmp_path):
    def alone(name, *arguments, **env):
        env = os.environ | env | {"LD_LIBRARY_PATH": f"{build}/sim/lib64", "LD_PRELOAD": "libmspti.so"}
        env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
        command = [program(name), *arguments]
        process = subprocess.run(
            command, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False
        )
        assert not list(tmp_path.iterdir())
        return process

    return alone


@pytest.mark.parametrize("chip", ["a2", "910", "950"])
def test_the_manuals_program_gets_three_host_and_three_device_markers(run, chip):
    before = time.time_ns()
    markers = lines(run("markers", "manual", CAIRN_SIM_CHIP=chip), "marker", Marker)
    host, device = ([m for m in markers if m.source == source] for source in (HOST, DEVICE))
    assert [(m.flag, m.domain, m.name) for m in host] == [(INSTANT_ON_STREAM, "default", "AAA")] * 3
    assert [(m.id, m.flag, m.owner, m.name) for m in device] == [(m.id, m.flag, 1, "") for m in host]
    assert len({m.id for m in host}) == 3
    assert all(m.owner == m.part for m in host)  # The main thread.
    assert all(before - 10**9 < m.time < time.time_ns() + 10**9 for m in markers)


def test_marks_need_no_device_and_each_range_ends_once(run):
    assert [(m.flag, m.name) for m in lines(run("markers", "no_device"), "marker", Marker)] == [
        (INSTANT, "x" * 60000),
        (INSTANT, "=1+1"),
        (START, "once"),
        (END, ""),
        (INSTANT, "last"),
    ]


def assert_domains(process):
    markers = lines(process, "marker", Marker)
    host = [m for m in markers if m.source == HOST]
    assert [(m.flag, m.domain, m.name) for m in host] == [
        (START, "default", "early"),
        (START_ON_STREAM, "network", "longer name"),
        (END_ON_STREAM, "", ""),
        (INSTANT_ON_STREAM, "net", "enabled"),
        (INSTANT, "net", "made again"),
        (END, "", ""),
    ]
    assert [(m.flag, m.id) for m in markers if m.source == DEVICE] == [(m.flag, m.id) for m in host[1:4]]
    assert lines(process, "handle") == [(host[1].id,)] == [(host[2].id,)]


def test_domains_are_told_apart_by_their_whole_names(run):
    assert_domains(run("markers", "domains"))


@pytest.mark.parametrize(
    ("flags", "messages"),
    [
        (
            ["--msproftx=on"],
            {"early", "disabled", "longer name", "enabled", "destroyed", "made again", "unnamed"},
        ),
        (["--msproftx=on", "--mstx-domain-include=network"], {"longer name"}),
        ([], set()),
    ],
)
def test_msprof_and_mspti_each_get_the_marks_that_they_chose(build, program, tmp_path, flags, messages):
    process = msprof(build, "--simulate", f"--output={tmp_path}", *flags, program("markers"), "domains")
    assert_domains(process)
    export = Export(captures(tmp_path)[0], process)
    rows = export.csv("msprof_tx") if export.path("msprof_tx") else []
    assert sorted(row["message"] for row in rows) == sorted(messages)
    on_device = {row["message"] for row in rows if row["Device_id"] == "1"}
    assert on_device == messages & {"disabled", "longer name", "enabled"}


def test_a_graphs_range_starts_and_ends_at_each_replay(run):
    markers = lines(run("markers", "replays"), "marker", Marker)
    assert [m.flag for m in markers if m.source == DEVICE] == [START_ON_STREAM, END_ON_STREAM] * 3


def test_a_range_that_another_thread_ends_comes_in_order(run):
    flags = {}
    for marker in lines(run("markers", "threads"), "marker", Marker):
        flags.setdefault(marker.id, []).append(marker.flag)
    assert Counter(map(tuple, flags.values())) == {(INSTANT,): 1, (START, END): 2000}


def assert_collectives(process, launches):
    operators = lines(process, "op", Operator)
    for device in (0, 1):
        own = [op for op in operators if op.device == device]
        assert [(op.name, op.type, op.count) for op in own] == [
            ("hcom_allReduce_", 4, 1024),
            ("hcom_broadcast_", 2, 512),
        ] * 3
        times = [moment for op in own for moment in (op.start, op.end)]
        assert times == sorted(set(times))
    assert {(op.algorithm, op.group) for op in operators} == {("RING-RING", "group_name_0")}
    assert len({op.correlation for op in operators}) == launches
    return operators


@pytest.mark.parametrize("chip", ["a2", "950"])
@pytest.mark.parametrize(("way", "launches"), [("eager", 12), ("graph", 4)])
def test_each_collective_and_each_replay_gives_one_record(run, chip, way, launches):
    assert_collectives(run("communication", way, CAIRN_SIM_CHIP=chip), launches)


def test_collectives_last_as_long_as_msprof_says(build, program, tmp_path):
    process = msprof(build, "--simulate", f"--output={tmp_path}", program("communication"))
    operators = assert_collectives(process, 12)
    rows = Export(captures(tmp_path)[0], process).csv("communication_statistic")
    assert len(rows) == 4
    for row in rows:
        own = [op for op in operators if (str(op.device), op.name) == (row["Device_id"], row["OP Type"])]
        total = sum(op.end - op.start for op in own) / 1000
        assert total == pytest.approx(float(row["Total Time(us)"]), rel=0.01, abs=0.1)

"""`cairn report`: the file, and the page in a browser."""

import json
import random
import re
import subprocess

import pytest

from browser import Page, chromium
from profiled import msprof
from synthetic import CUBE, VECTOR, Capture, Tensor, memory, workloads
from synthetic.capture import US

HOSTILE = [
    "</script><script>window.broken=1</script>",
    '"><img src=x onerror="window.broken=1">',
    "<!--<script>",
    "__proto__",
    "a\u2028b\\ `${window.broken=1}` &amp; 算子",
]
CSV_HEAD = "Op Name,OP Type,Task Type,Stream ID,Task Start Time(us),Task Duration(us)\n"


@pytest.fixture(scope="module")
def session():
    with chromium() as started:
        yield started


@pytest.fixture
def report(build, tmp_path):
    def run(source, *flags, status=0):
        command = [build / "bin/cairn", "report", source, *flags]
        process = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
        assert process.returncode == status, process.stderr
        return (
            process if status else tmp_path / re.search(r'(?:Wrote |"file": ")(.*\.html)', process.stdout)[1]
        )

    return run


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text())[1])


def decoded(page):
    """Each block of the devices' lanes, as the page's script reads it: start, length, spans and name."""
    return page.run(
        """const {lanes, start, labels} = data.timeline;
        return lanes.filter(lane => lane.kind === "stream").flatMap(lane => lane.rows).flatMap(text => {
          const row = decodeRow(text, start);
          return Array.from({length: row.size}, (_, at) =>
            [row.start[at], row.end[at] - row.start[at], row.count[at], labels[row.label[at]][0]]);
        });"""
    )


def three_types():
    capture = Capture()
    for us in (10, 20, 90):
        shapes = {"inputs": (Tensor((64, 128)), Tensor((128, 32))), "outputs": (Tensor((64, 32)),)}
        capture.kernel("product", CUBE, us * US, **shapes)
    capture.kernel("sum", VECTOR, 50 * US, op_type="Add")
    capture.kernel("gelu", VECTOR, 30 * US, op_type="Gelu")
    return capture


def test_the_file_is_named_after_the_capture_and_holds_no_path(report, prof, tmp_path):
    three_types().write(prof)
    page = report(prof, "--json")
    assert page == tmp_path / f"{prof.name}.html"
    assert str(tmp_path) not in page.read_text()
    assert not re.search(r"https?:|src=|url\(", page.read_text())


def test_only_a_report_is_replaced(report, prof, tmp_path):
    three_types().write(prof)
    assert report(prof).read_bytes() == report(prof).read_bytes()
    (tmp_path / "notes.html").write_text("mine")
    assert "is not a report" in report(prof, "--output=notes.html", status=1).stderr
    assert (tmp_path / "notes.html").read_text() == "mine"
    assert "cannot write" in report(prof, "--output=notes.html/a.html", status=1).stderr


@pytest.mark.parametrize("left", [(64, 128), (128, 64)])
def test_a_product_has_its_operations_and_bytes(report, prof, left):
    capture = Capture()
    capture.kernel("product", inputs=(Tensor(left), Tensor((128, 32))), outputs=(Tensor((64, 32), "FLOAT"),))
    capture.write(prof)
    (row,) = data_of(report(prof))["operators"]["shape"]["rows"]
    assert (row["operations"], row["bytes"]) == (2 * 64 * 32 * 128, 2 * (64 * 128 + 128 * 32) + 4 * 64 * 32)


def test_pipes_are_op_summarys_ratios_weighted_by_duration(report, export, prof):
    three_types().write(prof)
    operators = data_of(report(prof))["operators"]
    runs = [row for row in export(prof).csv("op_summary") if row["Op Name"] == "product"]
    busy = sum(float(row["aic_mac_ratio"]) * float(row["Task Duration(us)"]) for row in runs)
    assert busy > 0
    shown = operators["type"]["rows"][0]["pipes"][operators["pipes"].index("mac_ratio")]
    assert shown == pytest.approx(busy / 120, abs=0.001)


def test_operators_sort_and_search(report, session, prof):
    three_types().write(prof)
    page = Page(session, report(prof))
    first = page.rows("operators")[0]
    assert [first[key] for key in ("Type", "Share", "Total", "Runs", "p50", "Max")] == [
        "MatMul", "60.0%", "120 µs", "3", "20.0 µs", "90.0 µs",
    ]  # fmt: skip
    page.press("operators", "p50")
    assert [row["Type"] for row in page.rows("operators")] == ["Add", "Gelu", "MatMul"]
    page.press("operators", "p50")
    assert [row["Type"] for row in page.rows("operators")] == ["MatMul", "Gelu", "Add"]
    page.press("operators", "By name")
    page.find("#operators input").send_keys("ADD")
    assert [row["Name"] for row in page.rows("operators")] == ["sum"]


def test_hostile_names_stay_text(report, session, tmp_path):
    capture = Capture()
    for name in HOSTILE:
        capture.kernel(name, duration=100 * US, op_type=name, blocks=1)
        memory.op_memory(capture, name, 0x1000, 512, 200 * US, 512, 4096)
    prof = tmp_path / "PROF_<img src=x onerror=window.broken=1>"
    capture.write(prof)
    page = Page(session, report(prof, "--output=page.html"))
    page.press("operators", "By name")
    assert {row["Name"] for row in page.rows("operators")} == set(HOSTILE)
    assert {row["Operator"] for row in page.rows("memory")} == set(HOSTILE)
    assert page.tips("timeline") >= set(HOSTILE)
    assert page.text("h1") == prof.name
    assert page.run("return [window.broken, document.images.length, document.scripts.length]") == [None, 0, 2]


@pytest.mark.parametrize("seed", range(3))
def test_a_small_timeline_has_every_task_exactly(report, session, prof, seed):
    chance, capture = random.Random(seed), Capture()
    for _ in range(60):
        workloads.operator(capture, CUBE, chance.randint(1, 5000) * 500, stream=chance.randint(2, 4))
    capture.write(prof)
    blocks = sorted(decoded(Page(session, report(prof))))
    shift = min(task.start for task in capture.tasks) - blocks[0][0]
    assert abs(blocks[0][0]) < 1e9
    assert blocks == sorted([task.start - shift, task.duration, 1, task.name] for task in capture.tasks)


def test_a_simulated_run_fills_every_section_and_zooms(build, report, session, tmp_path):
    flags = ("--simulate", f"--output={tmp_path / 'run'}", "--task-memory=on")
    assert msprof(build, *flags, build / "examples/transformer", "--devices=2", "--steps=6").returncode == 0
    page = Page(session, report(tmp_path / "run"))
    assert page.sections() == [
        "overview",
        "timeline",
        "operators",
        "pipes",
        "roofline",
        "steps",
        "memory",
        "communication",
        "host-calls",
    ]
    assert "simulated" in page.text(".notice")
    assert "saves up to" in page.text("#overview")
    assert sum(int(row["Runs"]) for row in page.rows("communication")) == 12
    assert page.tips("roofline") == {"MatMulV2"}

    def picture():
        return page.run("return document.querySelector('#timeline canvas').toDataURL()")

    pictures = [picture()]
    for label in ("Median step", "Zoom in"):
        page.press("timeline", label)
        pictures.append(picture())
    page.find("#timeline canvas").send_keys("d")
    page.settle()
    assert len({*pictures, picture()}) == 4


def test_lost_records_are_on_the_page(report, session, prof):
    three_types().write(prof)
    (log,) = prof.glob("device_0/data/stars_soc.data.0.slice_0")
    log.write_bytes(log.read_bytes()[:-10])
    assert "stars_soc" in Page(session, report(prof)).text(".notice")


def test_a_csv_file_without_starts_has_no_timeline(report, session, tmp_path):
    (tmp_path / "op_summary.csv").write_text(
        CSV_HEAD + "a,Add,AI_CORE,2,1.7E+15,5\nb,Mul,AI_CORE,2,1.7E+15,15\n"
    )
    page = Page(session, report("op_summary.csv"))
    assert [(row["Type"], row["Share"]) for row in page.rows("operators")] == [
        ("Mul", "75.0%"),
        ("Add", "25.0%"),
    ]
    assert "timeline" not in page.sections()
    assert "idle" not in page.text("#overview .figures")


def test_too_many_tasks_and_names_are_summed_within_the_limit(report, session, tmp_path):
    count, long = 380_000, "<" * 500
    with (tmp_path / "op_summary.csv").open("w") as out:
        out.write(CSV_HEAD)
        for i in range(count):
            name, us = (f"{long}{i}", 9_000_000) if i % 100 == 0 else (f"n{i}", 4_000_000 + i * 7919 % 9973)
            kind, start = name if i % 100 == 0 else "Add", 1_700_000_000_000_000 + i * 10_000_000
            out.write(f"{name},{kind},AI_CORE,2,{start},{us}\n")
    path = report("op_summary.csv")
    assert path.stat().st_size < 10_000_000
    page = Page(session, path)
    assert "are merged" in page.text("#timeline")
    assert page.run("return sum(decodeRow(data.timeline.lanes[0].rows[0], 0).count)") == count
    page.press("operators", "By name")
    assert "of 380,000" in page.text("#operators")

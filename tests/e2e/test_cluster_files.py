"""`cairn cluster --html` and `--trace`."""

import json
import re
import shutil
import subprocess
from collections import Counter, defaultdict
from decimal import Decimal

import pytest

import traces
from browser import Page, chromium
from synthetic.cluster import Job, SlowKernels, SlowLink, write

SMALL = {"tensor": 2, "pipeline": 2, "data": 4, "cards": 4, "steps": 4}
HOSTILE = '</script><img src=x onerror="window.broken=1">'


@pytest.fixture(scope="module")
def session():
    with chromium() as started:
        yield started


@pytest.fixture
def cluster(build, tmp_path):
    def run(job, *flags, status=0, source="job"):
        if job:
            write(job, tmp_path / "job")
        command = [build / "bin/cairn", "cluster", source, *flags]
        process = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
        assert process.returncode == status, process.stderr
        return process

    return run


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text())[1])


def by_rank(path):
    """The events of a JSON timeline, each with the name of its process."""
    events, ranks = json.loads(path.read_text()), defaultdict(list)
    names = {(e["pid"], e["args"]["name"]) for e in events if e["name"] == "process_name"}
    assert len(dict(names)) == len(names)
    for event in events:
        _, rank, lane = dict(names)[event["pid"]].split(" ", 2)
        ranks[int(rank)].append(event | {"lane": lane})
    return ranks


def ends_of_collectives(events):
    spans = (e for e in events if e["ph"] == "X" and e["name"].startswith("hcom_allReduce"))
    return sorted(Decimal(e["ts"]) + Decimal(str(e["dur"])) for e in spans if e["lane"] == "Communication")


@pytest.mark.parametrize("torch", [False, True])
def test_the_timeline_has_the_chosen_ranks_on_one_clock(cluster, tmp_path, torch):
    cluster(Job(**SMALL, torch=torch, skew_ms=5000), "--trace=all.json", "--ranks=0, 4-5")
    ranks = by_rank(tmp_path / "all.json")
    assert set(ranks) == {0, 4, 5}
    # Ranks 0 and 4 are on different hosts, and end each step by summing the same gradients.
    first, other = (ends_of_collectives(ranks[rank]) for rank in (0, 4))
    assert abs(first[-1] - other[-1]) < 200
    flows = [{e["id"] for e in events if e["ph"] == "s"} for events in ranks.values()]
    assert all(flows)
    assert len(set.union(*flows)) == sum(map(len, flows))
    for events in ranks.values():
        assert [e["name"] for e in events if e["lane"] == "Steps" and e["ph"] == "X"] == [
            f"Step {number}" for number in range(1, 5)
        ]
        assert any(e.get("cat") == "cpu_op" for e in events) == torch
        assert {e["id"] for e in events if e["ph"] == "f"} <= {e["id"] for e in events if e["ph"] == "s"}


def test_both_formats_hold_the_slow_rank_and_a_peer(cluster, tmp_path):
    cluster(Job(**SMALL, faults=(SlowKernels(13, 2, (3,)),)), "--trace=all.JSON")
    cluster(None, "--trace=all.pftrace")
    ranks = by_rank(tmp_path / "all.JSON")
    assert set(ranks) == {8, 13}
    assert "Slow step 3" in {event["name"] for event in ranks[13]}
    reading, _ = traces.of_bytes(tmp_path / "all.pftrace")
    assert Counter(
        (int(process.split()[1]), start, name) for process, _, start, _, name, _ in reading.slices.elements()
    ) == Counter(
        (rank, int(Decimal(event["ts"]) * 1000), event["name"])
        for rank, events in ranks.items()
        for event in events
        if event["ph"] == "X"
    )
    assert reading.flows
    assert all(start[0].split()[1] == end[0].split()[1] for start, end in reading.flows)


def test_a_rank_whose_capture_is_out_of_reach_is_drawn_from_its_summary(cluster, tmp_path):
    write(Job(**SMALL), tmp_path / "job")
    shutil.make_archive(tmp_path / "job", "tar", tmp_path / "job")
    process = cluster(None, "--trace=all.json", "--ranks=3,99", source="job.tar")
    assert "rank 3 is not a folder on this machine" in process.stderr
    assert "rank 99 was not analysed" in process.stderr
    names = {event["name"] for event in by_rank(tmp_path / "all.json")[3]}
    assert {"Step 1", "hcom_allReduce_"} <= names


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--ranks=1"], "add --trace"),
        (["--trace=t", "--ranks=3-1"], "such as 0,8-11"),
        (["--trace=t", "--ranks=1-"], "such as 0,8-11"),
        (["--trace=t", "--ranks=0-4000000000"], "64 ranks at most"),
        (["--trace=mine.json"], "is not an earlier timeline"),
        (["--html=mine.json"], "is not an earlier report"),
        (["--insight="], "--insight"),
    ],
)
def test_refusals_come_before_any_reading(cluster, tmp_path, flags, message):
    (tmp_path / "mine.json").write_text("[1, 2]")
    assert message in cluster(None, *flags, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["[1, 2]"]


def test_earlier_files_are_replaced_and_json_stays_alone_on_stdout(cluster, tmp_path):
    flags = "--html=job.html", "--trace=job.json", "--json"
    assert json.loads(cluster(Job(**SMALL), *flags).stdout) == json.loads(cluster(None, *flags).stdout)
    assert {path.name for path in tmp_path.iterdir()} == {"job", "job.html", "job.json"}
    cluster(None, "--trace=none.json", "--ranks=99", status=1)
    assert "cannot write job.json/a" in cluster(None, "--trace=job.json/a", status=1).stderr


def test_a_row_for_several_steps_keeps_the_slow_one(cluster, tmp_path):
    job = Job(tensor=1, pipeline=1, data=4, steps=300, faults=(SlowKernels(2, 3, (100, 200, 250)),))
    cluster(job, "--html=job.html")
    steps = data_of(tmp_path / "job.html")["steps"]
    assert (steps["count"], len(steps["columns"])) == (300, 150)
    assert [(cell[0], cell[2]) for cell in steps["cells"] if cell[3]] == [(2, 100), (2, 200), (2, 250)]


def reddest(page, section):
    """Points at the middle of the hottest cell, and returns its tooltip."""
    page.run(
        """const canvas = document.querySelector(`#${arguments[0]} canvas`), {width, height} = canvas;
        const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, width, height).data.buffer);
        const [first, last] = [pixels.indexOf(0xff1e24be), pixels.lastIndexOf(0xff1e24be)];
        const box = canvas.getBoundingClientRect();
        canvas.dispatchEvent(new PointerEvent("pointermove", {
          clientX: box.left + (first % width + last % width) / 2,
          clientY: box.top + (first + last) / 2 / width}));""",
        section,
    )
    return page.text("#tip")


def test_the_page_points_at_the_slow_step_and_link(cluster, session, tmp_path):
    layout = SMALL | {"data": 20}
    write(Job(**layout, faults=(SlowKernels(13, 3, (3,)), SlowLink(6, 7))), tmp_path / "job")
    for path in tmp_path.glob("job/*/*/info.json*"):
        if path.suffix != ".done":
            info = json.loads(path.read_text())
            path.write_text(json.dumps(info | {"hostname": info["hostname"].replace("node003", HOSTILE)}))
            if info["rank_id"] == 50:
                path.parent.parent.joinpath("gone").touch()
    shutil.rmtree(next(tmp_path.glob("job/*/gone")).parent)
    cluster(None, "--html=job.html")
    page = Page(session, tmp_path / "job.html")
    assert page.sections() == ["overview", "steps", "hosts", "links", "ranks", "problems"]
    assert f"Rank 13 ({HOSTILE}, card 1)" in page.text("#overview")
    assert "50\tmissing" in page.text("#problems")
    assert "Rank 13, step 3: slow" in reddest(page, "steps")
    assert re.match(r"Rank [67] to [67]: slow", reddest(page, "links"))
    for section, label in (("steps", "Idle"), ("hosts", "Wait caused"), ("links", "Bandwidth")):
        page.press(section, label)
        page.find(f"#{section} canvas").click()
        page.settle()
        assert page.find(f"#{section} canvas").value_of_css_property("cursor").startswith("zoom-out") == (
            section != "hosts"
        )
    assert page.run("return window.broken") is None


def test_the_page_of_one_rank_without_transfers(cluster, session, tmp_path):
    cluster(Job(tensor=1, pipeline=1, data=1, level=0, steps=1), "--html=job.html")
    page = Page(session, tmp_path / "job.html")
    assert "No rank, host or link" in page.text("#overview")
    assert "no transfers" in page.text("#links")

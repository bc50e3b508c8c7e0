"""The installation, as torch_npu, MindSpore and msprof-analyze use it."""

import json
import os
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from installations import run
from profiled import captures
from reports import Export, read_csv
from synthetic import A2, Capture, cluster
from test_communication import collectives
from test_graphs import training

PARSER = "tools/profiler/profiler_tool/analysis/msprof/msprof.py"
INFO = "tools/profiler/profiler_tool/analysis/interface/get_msprof_info.py"
WAITING = "Waiting until torch_npu"
# Runs a command as torch_npu's task manager does: from a forked child, with an epoll object open.
TASK_MANAGER = """
import os, select, subprocess, sys, time
listening = select.epoll()
child = os.fork()
if not child:
    sys.exit(print(subprocess.run(sys.argv[2:], capture_output=True, text=True, check=True).stdout))
while not os.waitpid(child, os.WNOHANG)[0]:
    if os.path.exists(sys.argv[1]):
        os.listdir(sys.argv[1])
    time.sleep(0.02)
"""


def outside_tool(variable):
    return shlex.split(os.environ.get(variable, "")) or pytest.skip(f"set {variable}")


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    """An installation that has been moved since."""
    directory = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", build, "--prefix", directory / "before")
    return (directory / "before").rename(directory / "cairn")


def test_the_frameworks_find_the_scripts_and_the_help_phrases(prefix):
    cut = os.path.realpath(prefix / "bin/msprof").split("tools")[0]
    for name in (PARSER, INFO, "bin/msprof"):
        assert Path(cut, name).stat().st_mode & 0o777 == 0o755
    text = run(prefix / "bin/msprof", "--help").stdout
    assert "--type" in text
    assert "text(which will also export the database)" in text
    assert "include text, db, all" not in text  # It would promise a finish.txt.


def test_an_installation_collects(prefix, build, tmp_path):
    program = (build / "examples/transformer", "--steps", "1")
    run(prefix / "bin/msprof", "--simulate", f"--output={tmp_path}", *program)
    assert Export(captures(tmp_path)[0]).csv("op_summary")


def test_installed_libraries_need_no_build_tree(prefix, build):
    libraries = list((prefix / "lib").rglob("*.so"))
    assert prefix / "lib/libmspti.so" in libraries
    needed = run("ldd", *libraries, env={"PATH": os.environ["PATH"]}).stdout
    assert "not found" not in needed
    assert str(build) not in needed
    assert (prefix / "include/mspti/mspti.h").is_file()


@pytest.mark.parametrize(
    ("place", "cause"), [("devtools/cairn", '"tools"'), ("link/cairn", '"tools"'), ("cann", "overwritten")]
)
def test_a_harmful_prefix_is_refused(build, tmp_path, place, cause):
    (tmp_path / "cann/tools/profiler/profiler_tool/analysis/common_func").mkdir(parents=True)
    (tmp_path / "link").symlink_to("cann/tools")
    assert cause in run("cmake", "--install", build, "--prefix", tmp_path / place, status=1).stderr
    assert not (tmp_path / place / "bin").exists()


def kinds(prof):
    files = [path for path in prof.rglob("*_20*.*") if not path.name.startswith("export_report")]
    return sorted(path.stem.rsplit("_", 1)[0] + path.suffix for path in files)


def test_timeline_then_summary_write_each_file_once(prefix, export, prof, tmp_path):
    collectives(Capture(A2)).write(prof)
    export(prof, dest=tmp_path / "whole")
    assert run(sys.executable, prefix / PARSER, "export", "timeline", "-dir", prof).stderr == ""
    assert kinds(prof) == ["msprof.db", "msprof.json"]
    assert run(sys.executable, prefix / PARSER, "export", "summary", "-dir", prof).stderr == ""
    assert kinds(prof) == kinds(tmp_path / "whole")


def test_the_script_chooses_iterations(prefix, export, prof, tmp_path):
    training()[0].write(prof)
    chosen = export(prof, "--model-id=1", "--iteration-id=2", "--iteration-count=2", dest=tmp_path / "chosen")
    flags = ["--model-id", "1", "--iteration-id", "2", "--iteration-count", "2"]
    run(sys.executable, prefix / PARSER, "export", "summary", "-dir", prof, *flags)
    assert Export(prof).csv("op_summary") == chosen.csv("op_summary")
    assert len(chosen.csv("op_summary")) < len(export(prof, dest=tmp_path / "all").csv("op_summary"))


def test_the_scripts_other_commands(prefix, prof):
    collectives(Capture(A2)).write(prof)
    script = (sys.executable, prefix / PARSER)
    run(*script, "import", "-dir", prof)
    run(*script, "query", "-dir", prof)
    run(*script, "export", "db", "-dir", prof)
    assert [kind for kind in kinds(prof) if not kind.startswith("prof_rule")] == ["msprof.db"]
    run(*script, "analyze", "-dir", prof, "-r", "communication")
    assert [path.name for path in prof.glob("analyze/*.json")] == ["communication.json"]
    assert "absent" in run(*script, "export", "db", "-dir", prof / "absent", status=1).stderr


def test_the_hosts_frequency_is_printed_as_json(prefix, prof):
    collectives(Capture(A2)).write(prof)
    info = json.loads((prof / "host/info.json").read_text())
    info["CPU"] = [{"Id": 0, "Frequency": "50.000000"}]
    (prof / "host/info.json").write_text(json.dumps(info))
    (prof / "host/end_info").unlink()
    process = run(sys.executable, prefix / INFO, "-dir", prof / "host")
    assert json.loads(process.stdout)["data"]["host_info"]["cpu_info"][0]["Frequency"] == "50.000000"
    assert process.stderr == ""
    assert "no info.json" in run(sys.executable, prefix / INFO, "-dir", prof, status=1).stderr


@pytest.mark.parametrize(
    ("directory", "is_managed", "wrapper", "flag", "waits"),
    [
        ("a_ascend_pt", True, (), "--type=text", True),
        ("a_ascend_pt", True, (), "--type=db", True),
        ("a_ascend_pt", True, ("sh", "-c", '"$@" | cat', "sh"), "--type=text", True),
        ("a_ascend_pt", False, (), "--type=text", False),
        ("a_ascend_ms", True, (), "--type=text", False),
    ],
)
def test_only_torch_npu_is_waited_for(build, tmp_path, directory, is_managed, wrapper, flag, waits):
    prof = tmp_path / directory / "PROF_1"
    collectives(Capture(A2)).write(prof)
    polled = prof if flag == "--type=db" else prof / "mindstudio_profiler_output"
    manager = (sys.executable, "-c", TASK_MANAGER, polled) if is_managed else ()
    process = run(*manager, *wrapper, build / "bin/msprof", "--export=on", flag, f"--output={prof}")
    assert Export(prof).path("msprof", "db"), process.stderr
    assert (WAITING in process.stdout) == waits


@pytest.mark.parametrize(
    ("version", "is_managed", "column"),
    [
        (None, True, "Block Dim"),
        ("2.1.0.post17", True, "Block Dim"),
        ("2.7.1.post3", True, "Block Dim"),
        ("2.9.0", True, "Block Dim"),
        ("2.7.1.post4", True, "Block Num"),
        ("2.10.0", True, "Block Num"),
        ("2.7.1.post3", False, "Block Num"),
    ],
)
def test_each_torch_npu_gets_the_block_column_that_it_reads(build, tmp_path, version, is_managed, column):
    prof = tmp_path / "a_ascend_pt/PROF_1"
    collectives(Capture(A2)).write(prof)
    info = {"config": {}} | ({"torch_npu_version": version} if version else {})
    (prof.parent / "profiler_info_0.json").write_text(json.dumps(info))
    manager = (sys.executable, "-c", TASK_MANAGER, prof / "mindstudio_profiler_output") if is_managed else ()
    run(*manager, build / "bin/msprof", "--export=on", f"--output={prof}")
    assert [title for title in Export(prof).csv("op_summary")[0] if "Block" in title][0] == column


def analyse_with_torch_npu(prefix, directory):
    environment = os.environ | {"MSPROF": str(prefix / "bin/msprof")}
    process = run(*outside_tool("TORCH_ANALYSE"), directory, env=environment)
    assert "ERROR" not in process.stdout


def count_rows(database, table):
    with closing(sqlite3.connect(database)) as db:
        return db.execute(f"SELECT COUNT(*) FROM {table}").fetchone()[0]


@pytest.mark.parametrize(
    "types", [["db"], ["text", "db"]] + [["text"]] * int(os.environ.get("TORCH_RUNS", "1"))
)
def test_torch_npu_keeps_its_results(prefix, export, tmp_path, types):
    """The smaller the capture, the sooner msprof ends."""
    directory = tmp_path / "host_1_20260101000000000_ascend_pt"
    prof = directory / "PROF_000001_20260101000000000_SYNTHETIC"
    collectives(Capture(A2)).write(prof)
    config = {
        "common_config": {"activities": ["ProfilerActivity.NPU"]},
        "experimental_config": {"_profiler_level": "Level1", "_export_type": types},
    }
    (directory / "profiler_info.json").write_text(json.dumps({"config": config}))
    expected = export(prof, dest=tmp_path / "expected")
    analyse_with_torch_npu(prefix, directory)
    output = directory / "ASCEND_PROFILER_OUTPUT"
    tasks = expected.sql("SELECT COUNT(*) FROM TASK")[0][0]
    assert count_rows(output / "ascend_pytorch_profiler.db", "TASK") == tasks
    assert count_rows(output / "analysis.db", "CommAnalyzerTime")
    if "text" in types:
        names = [row["Op Name"] for row in expected.csv("op_summary")]
        assert [row["Name"] for row in read_csv(output / "kernel_details.csv")] == names
        assert "beside" in {event["name"] for event in json.loads((output / "trace_view.json").read_text())}
        assert json.loads((output / "communication.json").read_text())


@pytest.mark.parametrize("kind", ["text", "db"])
def test_msprof_analyze_reads_a_clusters_exports(prefix, tmp_path, kind):
    analyze = outside_tool("MSPROF_ANALYZE")
    cluster.write(cluster.Job(tensor=2, pipeline=1, data=2), tmp_path)
    for action in ("--export=on", "--analyze=on"):
        flags = ["--no-db"] if (action, kind) == ("--export=on", "text") else []
        run(prefix / "bin/msprof", action, f"--type={kind}", f"--output={tmp_path}", *flags)
    run(*analyze, "cluster", "-d", tmp_path, "--force")
    output = tmp_path / "cluster_analysis_output"
    if kind == "text":
        assert {row["Index"] for row in read_csv(output / "cluster_step_trace_time.csv")} >= set("0123")
        assert json.loads((output / "cluster_communication_matrix.json").read_text())
    else:
        assert count_rows(output / "cluster_analysis.db", "ClusterStepTraceTime") >= 4
        assert count_rows(output / "cluster_analysis.db", "ClusterCommunicationTime")

"""asys collect: where it looks, what it chooses, what it says, and what it keeps out."""

import os
import random
import tarfile
import zlib

import pytest

from fault_site import KERNEL, NOON, Site, fault_lines, files_in, later, line, names_under, stamp, write

LOGS, DUMPS = "dfx/log/host/cann", "dfx/data-dump"
KERNEL_FILES = {f"{KERNEL}.o", f"{KERNEL}.json"}


@pytest.fixture
def site(build, tmp_path):
    return Site(build, tmp_path)


def names(*paths):
    return {path.name for path in paths}


def test_the_bundle_has_the_vendors_layout_and_sources_stay(site):
    dump = site.dump(site.home / "job")
    site.kernel(dump.parent)
    log = site.fault(dump=dump)
    trace = f"trace_99_100_{stamp(NOON)}000/schedule_event_100_{stamp(NOON)}000/schedule_tracer.txt"
    write(site.home / "ascend/atrace" / trace)
    before = files_in(site.home)
    files = site.collect()
    assert files[f"{LOGS}/debug/plog/{log.name}"] == log.read_bytes()
    assert names_under(files, f"{DUMPS}/0") == {dump.name} | KERNEL_FILES
    assert names_under(files, "dfx/ops") == KERNEL_FILES
    assert {f"dfx/atrace/{trace}", "software_info.txt", "health_result.txt"} <= set(files)
    assert files["checklist.txt"].decode() in site.stdout
    assert KERNEL in site.stdout and "No rerun is needed." in site.stdout and "left out" not in site.stdout
    assert files_in(site.home) == before
    assert list(site.output.iterdir()) == site.made


def test_logs_come_from_the_first_variable_that_is_set(site):
    at_home = site.log(1, NOON, kind="run")
    site.logs = site.root / "work/log"
    in_work = site.log(2, NOON)
    site.logs = site.root / "日志 here"
    named = site.log(3, NOON)
    write(site.logs / "notes.txt")
    work = {"ASCEND_WORK_PATH": site.root / "work"}
    assert names_under(site.collect(), LOGS) == names(at_home)
    assert names_under(site.collect(**work), LOGS) == names(in_work)
    assert names_under(site.collect(**work, ASCEND_PROCESS_LOG_PATH=site.logs), LOGS) == names(named)
    assert len(list(site.output.iterdir())) == 3


def test_it_takes_what_is_around_the_latest_fault(site):
    start = later(hours=-6)
    old = site.fault(100, later(days=-2))  # The same pid, as in a container.
    old_dump, dump = site.dump(site.cwd, later(days=-2)), site.dump(site.cwd)
    write(site.home / f"ascend/atrace/trace_1_100_{stamp(later(days=-2))}/old.txt")
    fault = site.fault(100)
    start_up = site.log(100, start, kind="run")
    quiet_rank = site.log(101, start, kind="run")
    neighbour = site.log(200, later(hours=-1), line(200, later(minutes=1), "still here", level="INFO"))
    afterwards = site.log(300, later(hours=2))
    around = names(fault, start_up, quiet_rank, neighbour)

    files = site.collect()
    assert names_under(files, LOGS) == around
    assert names_under(files, DUMPS) == names(dump)
    assert not names_under(files, "dfx/atrace")
    assert "left out: 2 files" in site.stdout and "--all" in site.stdout

    files = site.collect("--all")
    assert names_under(files, LOGS) == around | names(old, afterwards)
    assert names_under(files, DUMPS) == names(dump, old_dump)
    assert names_under(files, "dfx/atrace") == {"old.txt"}
    assert names_under(site.collect("--pid=101,300"), LOGS) == names(quiet_rank, afterwards)
    assert names_under(site.collect("--pid=100"), DUMPS) == names(dump, old_dump)
    for since in ("2025-03-04 13:00", "2025-03-04-13:00:00.123.456", "20250304130000"):
        assert names_under(site.collect("--since", since), LOGS) == names(afterwards)
    assert not names_under(site.collect("--since=2h"), LOGS)


def test_a_run_that_ended_before_the_latest_began_is_left_out(site):
    earlier, fault = site.fault(90, later(minutes=-3)), site.fault(100)
    assert names_under(site.collect(), LOGS) == names(earlier, fault)  # They may be ranks of one job.
    start_up = site.log(100, later(minutes=-1), kind="run")
    assert names_under(site.collect(), LOGS) == names(fault, start_up)


def test_a_timeout_brings_in_the_fault_that_it_waited_for(site):
    cause = site.fault(100, later(minutes=-30))
    timeout = (
        "The error from device(chipId:1, dieId:0), serial number is 1, hccl fftsplus task timeout occurred "
        "during task execution, stream_id:4, sq_id:4, task_id:9, stuck notify num:1, timeout:1836."
    )
    victim = site.log(101, NOON, line(101, NOON, timeout))
    site.fault(50, later(hours=-3))
    assert names_under(site.collect(), LOGS) == names(cause, victim)


def test_dumps_come_from_where_the_log_says_else_from_the_first_place(site):
    order = ["task", "NPU_COLLECT_PATH", "ASCEND_DUMP_PATH", "ASCEND_WORK_PATH", "cwd"]
    places = {"task/logged": site.root / "task/logged"} | {name: site.root / name for name in order}
    dumps = [site.dump(place, content=name) for name, place in places.items()]
    env = {name: places[name] for name in order[1:-1]} | {"ASCEND_PROCESS_LOG_PATH": site.logs}
    site.fault(dump=f"./logged/extra-info/data-dump/0/{dumps[0].name}")
    for name, dump in zip(places, dumps):
        files = site.collect(f"--task_dir={places['task']}", **env)
        assert files[f"{DUMPS}/0/{dump.name}"] == name.encode()
        dump.unlink()
        site.fault()


@pytest.mark.parametrize(
    ("variable", "value", "place"),
    [
        ("ASCEND_HOME_PATH", "cann", "cann/opp/built-in/op_impl/ai_core/tbe/kernel/ascend910b/scale"),
        ("ASCEND_CACHE_PATH", "cache", "cache/kernel_cache"),
        ("ASCEND_CUSTOM_OPP_PATH", "none:{root}/mine", "mine/op_impl/ai_core/tbe/kernel"),
        ("UNUSED", "", "home/atc_data/kernel_cache/Ascend910B"),
    ],
)
def test_a_missing_kernel_is_found_and_put_beside_its_dump(site, variable, value, place):
    dump = site.dump(site.cwd)
    site.fault(dump=dump)
    site.kernel(site.root / place)
    write(site.root / place / "Other_1.json", '{"kernelName": "Other_1"}')
    files = site.collect(**{variable: f"{site.root}/{value.format(root=site.root)}"})
    assert names_under(files, f"{DUMPS}/0") == {dump.name} | KERNEL_FILES
    assert names_under(files, "dfx/ops") == KERNEL_FILES


def test_device_logs_are_sorted_as_the_vendor_does(site):
    places = {
        "slog/dev-os-3/debug/device-os/a.log": "log/device/dev-os-3/system/debug/device-os/a.log",
        "slog/dev-os-3/run/device-app-7/b.log": "log/device/dev-os-3/application/run/device-app-7/b.log",
        "slog/dev-os-3/device-0/c.log": "log/device/dev-os-3/firmware/debug/device-0/c.log",
        "slog/dev-os-3/slogd/d": "log/device/dev-os-3/slogd/d",
        "slog/host/e.log": "log/host/driver/e.log",
        "message/dev-os-3/f": "log/device/dev-os-3/system/message/f",
        "hisi_logs/device-0/g": "bbox/device-0/g",
        "stackcore/dev-os-3/h": "stackcore/dev-os-3/h",
    }
    site.collect()
    assert "only root may export" in site.stdout
    site.tool(f'[ "$1" = -f ] && for f in {" ".join(places)}; do mkdir -p t/${{f%/*}}; echo $f >t/$f; done')
    files = site.collect()
    assert {source: files[f"dfx/{place}"].decode().strip() for source, place in places.items()} == {
        source: source for source in places
    }


@pytest.mark.parametrize(("program", "needs"), [("python3", False), ("main", True), ("atc.bin", True)])
def test_the_checklist_says_whether_to_run_again(site, program, needs):
    site.collect()
    assert "A rerun is needed: there are no logs" in site.stdout
    site.fault(program=program)
    site.collect()
    assert ("A rerun is needed" in site.stdout) == needs == ("asys launch --task=" in site.stdout)
    assert "missing  Exception dumps" in site.stdout and "ASCEND_DUMP_SCENE" in site.stdout
    assert f"Missing: the .o and .json of {KERNEL}" in site.stdout


def test_a_framework_job_runs_again_once_its_logs_have_rotated_away(site):
    status = "Kernel task happen error, retCode=0x26, [aicore exception]."
    site.log(100, NOON, line(100, NOON, status, "python3"))
    site.collect()
    assert "A rerun is needed" in site.stdout and "rotated away" in site.stdout


def test_the_faulting_processes_rotated_logs_come_along(site):
    starts = [later(hours=-hours) for hours in (3, 2, 1)]
    rotated = [
        site.log(100, start, line(100, end, "busy", level="INFO")) for start, end in zip(starts, starts[1:])
    ]
    current = site.log(100, starts[-1], fault_lines(100, NOON))
    assert names_under(site.collect(), LOGS) == names(current, *rotated)


def test_runs_share_an_output_at_the_same_time(site):
    log = site.fault()
    for process in [site.start("collect") for _ in range(4)]:
        process.communicate(timeout=120)
        assert process.returncode == 0
    assert [names_under(files_in(bundle), LOGS) for bundle in site.output.iterdir()] == [names(log)] * 4


def test_nothing_leads_the_copy_to_other_files(site):
    secret = write(site.root / "elsewhere/id_rsa", "PRIVATE")
    site.log(100, NOON, fault_lines(100, NOON, dump=secret))
    (site.logs / f"debug/plog/plog-100_{stamp(later(seconds=1))}.log").symlink_to(secret)
    (site.logs / "debug/linked").symlink_to(secret.parent)
    (site.logs / "run").symlink_to(secret.parent)
    (site.cwd / "extra-info").mkdir()
    (site.cwd / "extra-info/data-dump").symlink_to(secret.parent)
    (site.cwd / f"{KERNEL}.o").symlink_to(secret)
    os.mkfifo(site.logs / "debug/pipe")
    files = site.collect("--all", MY_SETTING="PRIVATE", ASCEND_TOKEN="PRIVATE")
    assert len(names_under(files, LOGS)) == 1
    assert not [name for name, content in files.items() if b"PRIVATE" in content]
    assert site.stdout.count("is a link") == 4


def test_tar_packs_the_same_files_with_dumps_and_graphs_apart(site):
    chance = random.Random(6)
    # More than one batch of blocks, of which some shrink and some do not.
    tensors = b"".join(chance.choice([chance.randbytes, bytes])(chance.randrange(1 << 20)) for _ in range(40))
    dump = site.dump(site.cwd, content=tensors)
    site.kernel(dump.parent)
    site.fault(dump=dump)
    write(site.cwd / "ge_proto_00001_graph_1_Build.txt")
    write(site.logs / "debug" / ("长" * 80))
    files = site.collect("--all")
    site.collect("--all", "--tar", "True")
    unpacked = []
    for path in site.made:
        assert zlib.decompress(path.read_bytes(), wbits=31).endswith(bytes(1024))  # One member.
        with tarfile.open(path) as tar:
            assert {name.split("/")[0] + ".tar.gz" for name in tar.getnames()} == {site.made[0].name}
            unpacked.append({each.name.split("/", 1)[1]: tar.extractfile(each).read() for each in tar})
    public, private = unpacked
    assert set(private) == {name for name in files if name.startswith((DUMPS, "dfx/graph/ge"))}
    assert len(private) == 4 and set(public) == set(files) - set(private)
    assert all(files[name] == data for name, data in (public | private).items() if name.startswith("dfx"))


@pytest.mark.parametrize(
    "flags",
    [["--since=soon"], ["--pid=1,x"], ["--all", "--pid=1"], ["--task_dir=none"], ["--tar=maybe"], ["x"]],
)
def test_bad_options_are_refused_by_name(site, flags):
    site.collect(*flags, status=2)
    assert flags[0] in site.stderr and not site.output.exists()


def test_an_output_that_cannot_be_written_fails(site):
    write(site.output)
    site.collect(status=1)
    assert "--output" in site.stderr


@pytest.mark.parametrize("flag", ["--pid=999", "--since=1h"])
def test_a_choice_that_misses_every_log_asks_for_no_rerun(site, flag):
    site.fault()
    site.collect(flag)
    assert "chose none" in site.said and "A rerun is needed" not in site.said


def test_all_takes_each_graph_of_every_place_once(site):
    site.fault()
    places = [site.cwd / "task", site.root / "graphs", site.root / "work", site.cwd]
    for place in places:
        write(place / "ge_proto_00001_Build.txt", place.name)
    files = site.collect(
        "--all", f"--task_dir={places[0]}", DUMP_GRAPH_PATH=places[1], ASCEND_WORK_PATH=places[2]
    )
    graphs = [content.decode() for name, content in files.items() if name.startswith("dfx/graph/")]
    assert sorted(graphs) == sorted(place.name for place in places)


def test_logs_are_found_at_any_depth(site):
    log = site.log(1, NOON)
    deep = log.parent.joinpath(*"a" * 70)
    deep.mkdir(parents=True)
    log.rename(deep / log.name)
    assert any(name.endswith(f"a/{log.name}") for name in site.collect())

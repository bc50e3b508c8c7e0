"""Damage costs only the records that are gone, and each loss is named."""

import json
import shutil

import pytest

from reports import assert_operators, assert_survivors, ns, snapshot
from synthetic import CHIPS, VECTOR, Capture
from synthetic.capture import MEMCPY, NODE_BASIC_INFO, TASK_TRACK, US
from synthetic.files import tasks_of
from synthetic.workloads import model, operator, wrapping

STREAMS = ["stars_soc", "ffts_profile", "task_track", "api_event", "node_basic_info", "tensor_info"]
DAMAGE = {
    "last cut": lambda slices: (slices[-1], slices[-1].cut(10)),
    "middle cut": lambda slices: (slices[1], slices[1].cut(10)),
    "empty": lambda slices: (slices[1], slices[1].empty()),
    "missing": lambda slices: (slices[1], slices[1].remove()),
}


def assert_named(export, file):
    """The report and stderr both give the file and the effect."""
    assert export.report["status"] == "partial"
    losses = export.losses(file)
    assert losses, export.report["losses"]
    for loss in losses:
        assert loss["cause"] and loss["effect"]
        assert loss["file"] in export.process.stderr and loss["effect"] in export.process.stderr
    return losses


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("chip", CHIPS, ids=str)
def test_a_damaged_slice_costs_only_its_records(export, prof, chip, stream, damage):
    capture = model(Capture(chip), steps=10)
    damaged, lost = DAMAGE[damage](capture.write(prof, slice_bytes=900).slices_of(stream))
    result = export(prof)
    assert_survivors(capture, result, tasks_of(lost))
    assert_named(result, damaged.path.name)
    assert len(tasks_of(lost)) < len(capture.kernels) / 2


@pytest.mark.parametrize("stream", STREAMS)
def test_a_loss_gives_the_number_of_records(export, prof, stream):
    (only,) = model(Capture()).write(prof).slices_of(stream)
    only.cut(2 * only.record_size + 10)
    assert sum(loss["records"] or 0 for loss in assert_named(export(prof), only.path.name)) == 3


@pytest.mark.parametrize("stream", STREAMS)
def test_a_cut_is_found_without_the_done_file(export, prof, stream):
    capture = model(Capture())
    (only,) = capture.write(prof).slices_of(stream)
    lost = only.cut(10)
    only.path.with_name(only.path.name + ".done").unlink()
    result = export(prof)
    assert_survivors(capture, result, tasks_of(lost))
    assert_named(result, only.path.name)


@pytest.mark.parametrize("stream", ["stars_soc", "ffts_profile", "task_track"])
def test_ageing_took_the_oldest_slices_with_the_first_wrap(export, prof, stream):
    capture = wrapping(Capture(), wraps=3)
    slices = capture.write(prof, slice_bytes=500).slices_of(stream)
    lost = [record for piece in slices[: len(slices) // 3] for record in piece.remove()]
    assert_survivors(capture, export(prof), tasks_of(lost))


@pytest.mark.parametrize("stream", ["stars_soc", "ffts_profile", "task_track"])
def test_a_slice_of_zeros_as_after_a_power_cut(export, prof, stream):
    capture = model(Capture(), steps=10)
    piece = capture.write(prof, slice_bytes=1024).slices_of(stream)[1]
    lost = piece.empty()
    piece.path.write_bytes(bytes(piece.size))
    result = export(prof)
    assert_survivors(capture, result, tasks_of(lost))
    assert_named(result, stream)


@pytest.mark.parametrize("which", ["first", "all"])
@pytest.mark.parametrize("sides", [["ts_track"], ["task_track"], ["ts_track", "task_track"]], ids="+".join)
def test_a_lost_flip_costs_nothing(export, prof, sides, which):
    capture = wrapping(Capture())
    for (_, name), log in capture.logs.items():
        if any(side in name for side in sides):
            flips = [record for record in log if record.task is None]
            for flip in flips[: 1 if which == "first" else None]:
                log.remove(flip)
    assert_operators(capture, export(capture.write(prof)))


@pytest.mark.parametrize(("side", "log"), [(None, TASK_TRACK), (0, "ts_track.data.0")])
def test_a_lost_flip_is_named_by_the_file_that_lacks_it(export, prof, side, log):
    capture = wrapping(Capture())
    records = capture.logs[side, log]
    records.remove(next(record for record in records if record.task is None))
    (loss,) = export(capture.write(prof)).report["losses"]
    assert (loss["file"].endswith(log), loss["records"]) == (True, 1)


def lose_tasks(files, stream, tasks):
    """Empties the slices that hold these tasks' records. Each slice must be one record."""
    pieces = [piece for piece in files.slices_of(stream) if piece.log[piece.offset // 64].task in tasks]
    return tasks_of(record for piece in pieces for record in piece.empty())


def add(capture, count=1, duration=10 * US):
    return [operator(capture, VECTOR, duration) for _ in range(count)]


@pytest.mark.parametrize("pause", [US, 100_000 * US])
@pytest.mark.parametrize("stream", ["stars_soc", "task_track"])
def test_a_late_flip_after_a_gap_that_hides_the_wrap(export, prof, stream, pause):
    capture = Capture(flip_delay=2)
    capture.skip_to_id(65533)
    before = add(capture, 2)
    add(capture)
    capture.call("aclrtSynchronizeStream", pause)
    add(capture, 4)
    lost = lose_tasks(capture.write(prof, slice_bytes=64), stream, before)
    assert_operators(capture, export(prof), lost)


@pytest.mark.parametrize("chip", CHIPS, ids=str)
def test_queued_tasks_keep_their_names_across_gaps_on_both_sides(export, prof, chip):
    capture = Capture(chip)
    tasks = add(capture, 12, 500 * US)
    files = capture.write(prof, slice_bytes=64)
    lost = lose_tasks(files, "stars_soc", tasks[1:3]) | lose_tasks(files, "task_track", tasks[8:10])
    assert_operators(capture, export(prof), lost)


@pytest.mark.parametrize("stream", [None, "stars_soc", "task_track"])
@pytest.mark.parametrize("chip", CHIPS, ids=str)
def test_a_host_that_is_laps_ahead_of_the_device(export, prof, chip, stream):
    capture = Capture(chip)
    add(capture, duration=1_000_000 * US)
    files = wrapping(capture).write(prof, slice_bytes=64)
    lost = lose_tasks(files, stream, capture.tasks[25:27]) if stream else ()
    assert_operators(capture, export(prof), lost)


def test_a_new_streams_launches_never_name_the_runs_of_the_destroyed_one(export, prof):
    capture = Capture()
    old = add(capture, 4)
    capture.destroy_stream()
    capture.call("aclrtCreateStream", 100 * US)
    add(capture, 4)
    capture.write(prof, slice_bytes=5 * 64).slices_of("task_track")[0].remove()
    assert_operators(capture, export(prof), old)


@pytest.mark.parametrize("has_flips", [False, True])
def test_the_hosts_first_laps_never_name_the_devices_last(export, prof, has_flips):
    capture = wrapping(Capture(), wraps=3)
    files = capture.write(prof, slice_bytes=64)
    lose_tasks(files, "stars_soc", [task for task in capture.tasks if task.batch < 2])
    launches = files.slices_of("task_track")
    for piece in launches[len(launches) // 2 - 1 :] + ([] if has_flips else files.slices_of("ts_track")):
        piece.remove()
    result = export(prof)
    assert result.path("op_summary") is None
    assert result.losses("task_track")


def test_the_end_of_one_task_never_pairs_with_the_start_of_another(export, prof):
    capture = wrapping(Capture(), wraps=1)
    earlier, later = (task for task in capture.tasks if task.id == 12000)
    log = capture.logs[0, "stars_soc.data.0"]
    log[:] = [
        record
        for record in log
        if not (
            record.task is earlier and record.data[0] & 1 or record.task is later and not record.data[0] & 1
        )
    ]
    result = export(capture.write(prof))
    assert_operators(capture, result, lost={earlier, later})
    assert_named(result, "stars_soc")


def test_a_duplicated_launch_record_keeps_its_kernel(export, prof):
    capture = model(Capture())
    log = capture.logs[None, TASK_TRACK]
    log.append(next(record for record in log if record.task is capture.kernels[1]))
    assert_operators(capture, export(capture.write(prof)))


def test_an_operator_without_its_details_keeps_its_row_and_name(export, prof):
    capture = model(Capture())
    task = capture.logs[None, NODE_BASIC_INFO].pop(1).task
    result = export(capture.write(prof))
    assert_survivors(capture, result, {task})
    assert [row["Op Name"] for row in result.csv("op_summary")].count(task.name) == 1


def test_a_cut_dictionary_gives_no_operator_a_shortened_name(export, prof):
    capture = Capture(level=0)
    for name in ("Add", "AddLayerNorm"):
        capture.kernel(name, VECTOR, in_node=False)
    capture.write(prof)
    dictionary = prof / "host/data/unaging.additional.hash_dic.slice_0"
    dictionary.write_bytes(dictionary.read_bytes().removesuffix(b"LayerNorm\n"))
    result = export(prof)
    assert [row["Op Name"] for row in result.csv("op_summary")] == [
        "Add",
        str(capture.names[b"AddLayerNorm"]),
    ]
    assert_named(result, "hash_dic")


def test_a_dictionary_in_two_edited_streams_keeps_every_name(export, prof):
    names = ["Add", "Long" * 30000, "Wide" * 30000, "Mul"]  # One of them spans the reader's windows.
    capture = Capture(level=0)
    for name in names:
        capture.kernel(name, VECTOR, in_node=False)
    capture.write(prof)
    data = prof / "host/data"
    lines = (data / "unaging.additional.hash_dic.slice_0").read_bytes().splitlines()
    (data / "unaging.additional.hash_dic.slice_0.done").unlink()
    for prefix, part in ("aging", lines[:-1]), ("unaging", lines[-1:]):
        (data / f"{prefix}.additional.hash_dic.slice_0").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(part))
    assert [row["Op Name"] for row in export(prof).csv("op_summary")] == names


@pytest.mark.parametrize("chip", CHIPS, ids=str)
def test_a_missing_end_info_costs_no_record(export, prof, chip):
    capture = model(Capture(chip))
    capture.write(prof)
    for path in list(prof.glob("*/end_info*")):
        path.unlink()
    result = export(prof)
    assert_operators(capture, result)
    assert "end_info" in json.dumps(result.report)


BAD_DEVICE = {
    "no data": lambda device: shutil.rmtree(device / "data"),
    "no info.json": lambda device: (device / "info.json.1").unlink(),
    "cut info.json": lambda device: (device / "info.json.1").write_text('{"platform_version": "5", "Dev'),
    "no clock anchor": lambda device: (device / "dev_start.log.1").write_text(""),
    "unknown chip": lambda device: (device / "info.json.1").write_text(
        (device / "info.json.1").read_text().replace('"platform_version": "5"', '"platform_version": "99"')
    ),
}


@pytest.mark.parametrize("damage", BAD_DEVICE)
def test_one_bad_device_leaves_the_others_whole(export, prof, damage):
    capture = model(Capture(devices=(0, 1, 2)))
    BAD_DEVICE[damage](capture.write(prof).directory(1))
    result = export(prof)
    assert_survivors(capture, result, {task for task in capture.tasks if task.device == 1})
    assert_named(result, "device_1")
    if damage == "unknown chip":
        size = sum(path.stat().st_size for path in prof.glob("device_1/data/*") if path.suffix != ".done")
        assert "platform_version 99" in result.process.stderr and f"{size} bytes" in result.process.stderr
    assert sum(int(row["Count"]) for row in result.csv("api_statistic")) == len(capture.calls)


def test_a_crash_that_left_only_host_records_gives_the_calls(export, prof):
    capture = model(Capture())
    shutil.rmtree(capture.write(prof).directory(0) / "data")
    for path in list(prof.glob("*/end_info*")):
        path.unlink()
    result = export(prof)
    assert len(result.lane("CANN")) == len(capture.calls)
    assert sum(int(row["Count"]) for row in result.csv("api_statistic")) == len(capture.calls)
    assert (result.report["status"], result.report["kernels"]) == ("partial", 0)
    assert "op_summary" in [entry["report"] for entry in result.report["absent"]]


def test_without_host_records_the_tasks_keep_their_times(export, prof):
    capture = model(Capture())
    shutil.rmtree(capture.write(prof).directory(None) / "data")
    (prof / "host/data").mkdir()
    for path in prof.glob("device_0/data/ffts_profile*"):
        path.unlink()
    result = export(prof)
    rows = result.csv("task_time")
    assert {row["kernel_name"] for row in rows} == {"N/A"}
    assert {ns(row["task_start(us)"]) for row in rows} >= {
        t.start for t in capture.tasks if not t.kind.is_mixed
    }
    assert result.report["status"] == "partial"


def test_no_kernels_is_told_from_failure(export, prof):
    capture = Capture()
    capture.enqueue(MEMCPY)
    result = export(capture.write(prof), "--strict")
    assert (result.report["status"], result.report["kernels"], result.process.stderr) == ("no_kernels", 0, "")
    assert [row["kernel_type"] for row in result.csv("task_time")] == ["MEMCPY_ASYNC"]
    (reason,) = [entry["reason"] for entry in result.report["absent"] if entry["report"] == "op_summary"]
    assert reason in result.process.stdout


def test_a_capture_with_nothing_readable_fails(export, prof):
    for piece in model(Capture()).write(prof).slices:
        piece.empty()
    result = export(prof, status=1)
    assert (result.report["status"], result.report["files"]) == ("failed", [])
    assert "stars_soc" in result.process.stderr


def test_strict_turns_a_loss_into_status_1_and_still_exports(export, prof):
    capture = model(Capture())
    files = capture.write(prof)
    export(prof, "--strict", dest=prof.parent / "sound")
    lost = files.slices_of("stars_soc")[0].cut(10)
    before = snapshot(prof)
    assert_survivors(capture, export(prof, "--strict", dest=prof.parent / "cut", status=1), tasks_of(lost))
    assert snapshot(prof) == before


@pytest.mark.parametrize(("ns_per_id", "out_of_turn"), [(200, False), (2 * US, True)])
def test_a_run_never_takes_the_launch_of_the_lap_before_a_gap(export, prof, ns_per_id, out_of_turn):
    """Also where ids go as fast as on the simulator, or a later record reached the file early."""
    capture = Capture()
    capture.ns_per_id = ns_per_id
    wrapping(capture, wraps=3)
    if out_of_turn:
        capture.call("aclrtSynchronizeDevice", 10**9, thread=7)
        capture.enqueue(MEMCPY, stream=9, thread=7)
        log = capture.logs[None, TASK_TRACK]
        log.insert(0, log.pop()._replace(time=0))
    files = capture.write(prof, slice_bytes=128)
    tracks, runs = files.slices_of("task_track"), files.slices_of("stars_soc")
    gone = [
        *tracks[len(tracks) // 2 : len(tracks) * 13 // 16],
        *runs[: len(runs) * 5 // 8],
        *files.slices_of("ts_track"),
    ]
    assert_survivors(capture, export(prof), tasks_of([record for piece in gone for record in piece.remove()]))

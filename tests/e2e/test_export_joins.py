"""Each task gets its own operator and counters, however its ids and records fall."""

from dataclasses import replace
from random import Random
from struct import pack

import pytest

from reports import assert_operators, assert_sound
from synthetic import A2, CHIPS, MIX_CUBE, MIX_VECTOR, VECTOR, Capture
from synthetic.capture import US, Record
from synthetic.records import ID_ENCODINGS
from synthetic.workloads import model, operator, wrapping

on_each_chip = pytest.mark.parametrize("chip", CHIPS, ids=str)


@pytest.fixture
def check(export, prof):
    def run(capture, **options):
        result = export(capture.write(prof, **options))
        assert_operators(capture, result)
        assert_sound(result)
        return result

    return run


@pytest.mark.parametrize("level", [0, 1])
@on_each_chip
def test_ids_that_wrap(check, chip, level):
    check(wrapping(Capture(chip, level=level)))


@pytest.mark.parametrize("delay", [1, 3])
def test_a_flip_that_comes_after_the_first_tasks_of_its_batch(check, delay):
    check(wrapping(Capture(flip_delay=delay)))


@pytest.mark.parametrize("encoding", ID_ENCODINGS)
def test_each_encoding_of_the_ids(check, encoding):
    check(wrapping(Capture(replace(A2, ids=encoding)), wraps=1, stream=1234))


def test_expanded_stream_ids_above_2047(check):
    capture = Capture()
    for stream in (5, 2048 + 5, 32000):
        operator(capture, VECTOR, 10 * US, stream=stream)
    check(capture)


def test_every_id_of_a_stream_and_the_next_batch(export, prof):
    capture = Capture(level=0, metrics=None)
    for number in range(66_000):
        capture.kernel(f"k{number % 1009}", VECTOR, 2 * US, in_node=False)
    result = export(capture.write(prof), "--no-db")
    rows = [(row["Op Name"], int(row["Task ID"])) for row in result.csv("op_summary")]
    assert rows == [(task.name, task.id) for task in capture.kernels]
    assert_sound(result)


def test_a_destroyed_streams_id_is_used_again(check):
    capture = Capture()
    for _ in range(3):
        model(capture, steps=1)
        capture.destroy_stream(stream=2)
    check(capture)


@pytest.mark.parametrize("first_runs_lost", [False, True])
@on_each_chip
def test_one_launch_names_every_replay(export, prof, chip, first_runs_lost):
    capture = Capture(chip, metrics=None)
    graph = [operator(capture, VECTOR, 10 * US) for _ in range(3)]
    log = capture.logs[0, "stars_soc.data.0"]
    first_run, clock = list(log), capture.clocks[0]
    for delay in range(5000 * US, 100_001 * US, 5000 * US):
        for record in first_run:
            time = record.time + delay
            log.append(
                Record(time, record.data[:8] + pack("<Q", clock(time)) + record.data[16:], record.task)
            )
    files = capture.write(prof, slice_bytes=64 * len(first_run))
    if first_runs_lost:
        files.slices_of("stars_soc")[0].empty()
    result = export(files)
    names = [row["Op Name"] for row in result.csv("op_summary")]
    assert names == [task.name for task in graph] * (21 - first_runs_lost)
    if not first_runs_lost:
        assert_sound(result)


def test_mixed_tasks_that_overlap_keep_their_own_blocks(check):
    capture = Capture()
    for stream, kind, blocks in ((2, MIX_CUBE, 24), (3, MIX_VECTOR, 5), (4, MIX_CUBE, 30)):
        operator(capture, kind, 100 * US, stream=stream, blocks=blocks, start=2000 * US)
    assert {row["Context ID"] for row in check(capture).csv("op_summary")} == {"0"}


def test_threads_that_launch_at_the_same_instant(check):
    capture = Capture()
    for _ in range(5):
        for thread in range(4):
            operator(capture, VECTOR, 10 * US, stream=thread + 1, thread=100 + thread)
    check(capture)


@on_each_chip
def test_devices_with_the_same_ids_and_clocks_of_their_own(check, chip):
    capture = model(Capture(chip, devices=(0, 2, 10)))
    assert len(check(capture).csv("task_time")) == len(capture.tasks)


def test_one_device_wraps_and_another_does_not(check):
    capture = model(Capture(devices=(0, 1)))
    wrapping(capture, device=1, stream=7)
    operator(capture, VECTOR, 10 * US, device=0, stream=7)
    check(capture)


@on_each_chip
def test_many_slices_join_in_numeric_order_with_device_records_across_them(check, chip):
    check(model(Capture(chip), steps=3), slice_bytes=200)


def test_slice_numbers_that_do_not_start_at_0(export, prof):
    capture = model(Capture(), steps=3)
    assert_operators(capture, export(capture.write(prof, slice_bytes=200, first_slice=95)))


def test_host_records_across_slices(export, prof):
    capture = model(Capture())
    assert_operators(capture, export(capture.write(prof, slice_bytes=300, split_host_records=True)))


@on_each_chip
def test_records_out_of_time_order(check, chip):
    check(model(Capture(chip), steps=5), disorder=Random(1))


def test_slices_without_done_files(export, prof):
    capture = model(Capture())
    capture.write(prof, slice_bytes=1000)
    for path in list(prof.rglob("*.done")):
        path.unlink()
    assert_operators(capture, export(prof))

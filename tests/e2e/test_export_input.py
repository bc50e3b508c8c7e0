"""Paths, flags and metadata as users really give them."""

import os
import shutil
import subprocess

import pytest

from reports import Export, assert_operators, assert_sound
from synthetic import Capture
from synthetic.workloads import model


def msprof(build, *arguments, **popen):
    command = [build / "bin/msprof", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **popen)


@pytest.fixture
def capture(prof):
    capture = model(Capture())
    capture.write(prof)
    return capture


@pytest.fixture
def pair(tmp_path):
    capture = model(Capture())
    for name in ("a", "b"):
        capture.write(tmp_path / name)
    return capture


@pytest.mark.usefixtures("capture")
def test_choices_in_capitals_and_values_after_a_space(build, prof):
    assert msprof(build, "--export", "ON", "--output", prof, "--type=DB").returncode == 0
    assert Export(prof).path("msprof", "db")
    assert not Export(prof).path("op_summary")


def test_the_simulated_chip_may_follow_a_space(build, tmp_path):
    process = msprof(build, "--simulate", "310B", "printenv", "CAIRN_SIM_CHIP", cwd=tmp_path)
    assert (process.returncode, process.stdout) == (0, "310b\n")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--export", "--output=."], "--export needs a value"),
        (["--export=on", "--output=.", "--dest", "--strict"], "--dest needs a value"),
        (["--Export=on"], "write it as --export=on"),
        (["-output=x"], "write it as --output=x"),
    ],
)
def test_a_mistyped_flag_is_explained(build, tmp_path, arguments, said):
    process = msprof(build, *arguments, cwd=tmp_path)
    assert process.returncode == 2
    assert said in process.stderr


def test_a_tilde_and_trailing_slashes(export, prof, capture, tmp_path):
    process = export("~//", "--dest=~/out/", cwd=prof, env=os.environ | {"HOME": str(tmp_path)}).process
    assert_operators(capture, Export(tmp_path / "out" / prof.name))
    assert "//" not in process.stdout


@pytest.mark.usefixtures("capture")
@pytest.mark.parametrize("part", ["host", "device_0/data"])
def test_a_part_of_a_capture_points_to_the_whole(export, prof, part):
    assert f'--output="{prof.resolve()}"' in export(prof / part, status=1).process.stderr


@pytest.mark.usefixtures("capture")
def test_a_link_does_not_rename_its_capture(export, prof, tmp_path):
    (tmp_path / "LATEST").symlink_to(prof)
    assert os.listdir(export(tmp_path, dest=tmp_path / "out").root) == [prof.name]


def test_a_closed_directory_is_named(build, pair, tmp_path):
    as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    if as_user and (not shutil.which("setpriv") or subprocess.call([*as_user, "true"])):
        pytest.skip("root reads every directory")
    command = [*as_user, build / "bin/msprof", "--export=on", f"--output={tmp_path}"]
    (tmp_path / "b").chmod(0)
    try:
        lenient, strict = (
            subprocess.run(command + flags, capture_output=True, text=True, check=False)
            for flags in ([], ["--strict"])
        )
    finally:
        (tmp_path / "b").chmod(0o700)
    assert (lenient.returncode, strict.returncode) == (0, 1)
    assert f"cannot read {tmp_path / 'b'}" in lenient.stderr
    assert_operators(pair, Export(tmp_path / "a"))


@pytest.mark.usefixtures("pair")
def test_a_capture_without_metadata_is_named(export, tmp_path):
    for path in tmp_path.glob("b/*/*"):
        if path.is_file():
            path.unlink()
    assert f"{tmp_path / 'b'} was not exported" in export(tmp_path, "--strict", status=1).process.stderr


def test_a_closed_pipe_does_not_cost_the_later_captures(build, pair, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    status = subprocess.call([build / "bin/msprof", "--export=on", f"--output={tmp_path}"], stdout=writer)
    os.close(writer)
    assert status == 0
    assert_operators(pair, Export(tmp_path / "b"))


@pytest.mark.parametrize(
    "save", [lambda data: data.replace(b"\n", b" \t\r\n"), bytes.rstrip], ids=["blanks", "no final newline"]
)
def test_start_logs_that_an_editor_saved(export, prof, capture, save):
    for path in prof.glob("*/*_start.log*"):
        if path.suffix != ".done":
            path.write_bytes(save(path.read_bytes()))
    result = export(prof)
    assert_operators(capture, result)
    assert_sound(result)


@pytest.mark.usefixtures("capture")
@pytest.mark.parametrize(
    ("name", "damage", "said"),
    [
        ("dev_start.log.0", lambda data: data[:-2], "dev_start.log.0 is cut short"),
        ("host_start.log.0", lambda data: data[: data.index(b"cntvct")], "has no cntvct"),
        ("start_info.0", lambda data: data.replace(b"clockMono", b"x"), "has no clockMonotonicRaw"),
    ],
)
def test_a_damaged_clock_gives_no_wrong_times(export, prof, name, damage, said):
    path = prof / "device_0" / name
    path.write_bytes(damage(path.read_bytes()))
    result = export(prof)
    assert said in result.process.stderr
    assert not result.path("task_time")

"""Packed captures, and those from before 2023."""

import io
import random
import shutil
import subprocess
import tarfile
import zipfile

import pytest

from reports import Export, assert_operators, assert_sound
from synthetic import Capture
from synthetic.workloads import model


@pytest.fixture
def capture(prof):
    capture = model(Capture(), steps=20)
    capture.write(prof, slice_bytes=4096)
    return capture


def pack(prof, name, inside=None):
    path = prof.parent / "packed" / name
    path.parent.mkdir(exist_ok=True)
    inside = prof.name if inside is None else inside
    if name.lower().endswith(".zip"):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in prof.rglob("*"):
                archive.write(file, f"{inside}/{file.relative_to(prof)}")
        return path
    plain = path.with_suffix("") if name.endswith(".zst") else path
    with tarfile.open(plain, "w:gz" if name.endswith("gz") else "w") as archive:
        archive.add(prof, inside)
    if plain != path:
        subprocess.run(["zstd", "-q", "--rm", plain], check=True)
    return path


@pytest.mark.parametrize("name", ["run.tar.gz", "run.tgz", "run.tar.zst", "run.zip", "run.ZIP", "run.tar"])
@pytest.mark.parametrize("inside", [None, ".", "性能 数据"])
def test_an_archive_exports_as_its_directory_does(export, prof, capture, name, inside):
    archive = pack(prof, name, inside)
    before = archive.read_bytes()
    result = Export(archive.parent / "run", export(archive).process)
    assert_operators(capture, result)
    assert_sound(result)
    assert result.timeline == export(prof).timeline
    assert result.report["capture"] == str(archive)
    assert archive.read_bytes() == before
    assert len(list(result.root.iterdir())) == 2, "only the reports and the database stay"


def test_several_captures_keep_their_places_below_dest(export, prof, capture, tmp_path):
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as archive:
        archive.add(prof, "job/rank0")
        archive.add(prof, "job/rank1")
    export(tmp_path / "all.tar.gz", dest=tmp_path / "out")
    for rank in ("rank0", "rank1"):
        assert_operators(capture, Export(tmp_path / "out" / rank))


def test_nothing_in_an_archive_writes_outside(export, prof, capture, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "victim").write_text("mine")
    with tarfile.open(tmp_path / "bad.tar", "w") as archive:

        def add(name, kind=tarfile.REGTYPE, target=""):
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname, entry.size = kind, target, 4 * (kind == tarfile.REGTYPE)
            archive.addfile(entry, io.BytesIO(b"evil"))

        add("run/host/link", tarfile.SYMTYPE, str(outside))
        add("run/host/link/through")
        add("run/host/hard", tarfile.LNKTYPE, str(outside / "victim"))
        add("run/host/hard")
        add("run/host/up", tarfile.LNKTYPE, "run/host/../../../../../outside/victim")
        add("run/host/../../../../../outside/climbed")
        add("run/mindstudio_profiler_output", tarfile.SYMTYPE, str(outside))
        archive.add(prof, "run")
    result = export(tmp_path / "bad.tar", dest=tmp_path / "out")
    assert_operators(capture, result)
    assert "lead out of it" in result.process.stderr
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"victim": "mine"}


def test_absolute_names_stay_inside(export, prof, capture, tmp_path):
    with zipfile.ZipFile(tmp_path / "abs.zip", "w") as archive:
        for file in filter(lambda path: path.is_file(), prof.rglob("*")):
            entry = zipfile.ZipInfo()
            entry.filename = f"{tmp_path}/target/{file.relative_to(prof)}"
            archive.writestr(entry, file.read_bytes())
    export(tmp_path / "abs.zip", dest=tmp_path / "out")
    assert not (tmp_path / "target").exists()
    [report] = (tmp_path / "out").rglob("export_report.json")
    assert_operators(capture, Export(report.parents[1]))


def test_a_cut_archive_gives_what_is_left_and_says_so(export, prof, capture, tmp_path):
    (prof / "host/zz").write_bytes(random.Random(1).randbytes(1 << 20))
    archive = pack(prof, "run.tar.gz")
    archive.write_bytes(archive.read_bytes()[:-1000])
    result = export(archive, dest=tmp_path / "out")
    assert_operators(capture, result)
    assert "is damaged" in result.process.stderr
    assert any("run.tar.gz" in loss["cause"] for loss in result.report["losses"])
    export(archive, "--strict", dest=tmp_path / "out", status=1)


def test_a_bomb_is_refused_and_leaves_nothing(export, tmp_path):
    entry = tarfile.TarInfo("run/host/data/aging.api_event.data.slice_0")
    entry.size = (1 << 60) - 1  # From 2^60, libarchive 3.8 refuses the header itself.
    (tmp_path / "bomb.tar").write_bytes(entry.tobuf(tarfile.GNU_FORMAT) + bytes(4096))
    assert "times its size" in export(tmp_path / "bomb.tar", status=1).process.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bomb.tar"]


def test_another_file_is_refused(export, tmp_path):
    (tmp_path / "op_summary.csv").write_text("Device_id\n0\n")
    assert "nor a readable tar or zip" in export(tmp_path / "op_summary.csv", status=1).process.stderr
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("packed", [False, True])
def test_a_job_capture_is_refused_by_name(export, tmp_path, packed):
    job = tmp_path / "old/JOBABCDEF"
    (job / "data").mkdir(parents=True)
    (job / "data/training_trace.46.dev.profiler_default_tag.1.slice_0").write_bytes(bytes(64))
    given = shutil.make_archive(tmp_path / "x", "gztar", job.parent) if packed else job.parent
    stderr = export(given, status=1).process.stderr
    assert "JOBABCDEF" in stderr
    assert "before 2023" in stderr


def test_a_job_capture_does_not_stop_the_others(export, prof, capture, tmp_path):
    (tmp_path / "JOBX").mkdir()
    (tmp_path / "JOBX/info.json.0").write_text("{}")
    assert "JOBX" in export(tmp_path).process.stderr
    assert_operators(capture, Export(prof))

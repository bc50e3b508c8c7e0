"""cairn pack hides who made a capture, and changes no result."""

import json
import random
import re
import resource
import subprocess
import tarfile

from reports import read_csv
from synthetic import A2
from synthetic.capture import Capture
from synthetic.workloads import model


def pack(build, directory, *words, status=0, **popen):
    command = [build / "bin/cairn", "pack", *words]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False, **popen)
    assert process.returncode == status, process.stderr
    return process


def contents(path):
    with tarfile.open(path) as tar:
        return b"".join(member.name.encode() + tar.extractfile(member).read() for member in tar)


def reports(root):
    return {path.name.rsplit("_", 1)[0]: path.read_text() for path in root.rglob("*.csv")}


def test_private_names_are_masked(build, export, tmp_path):
    capture = Capture(A2)
    model(capture)
    names = [
        "/lustre/a/net.py",
        "/lustre/b/net.py",
        "alice_add",
        "10.2.3.4%eth0",
        "on node-17",
        "/enc/l.0/Mul",
    ]
    for name in names:
        capture.kernel(name)
    prof = tmp_path / "node-17_1_ascend_pt/run of alice"
    capture.write(prof)
    private = {"hostname": "node-17.corp", "mac": "AA-BB-CC-00-11-22", "app_parameters": '--key="s3cret"'}
    for path in [*prof.glob("*/info.json*[n0]"), *prof.glob("*/sample.json")]:
        path.write_text(
            json.dumps(json.loads(path.read_text()) | private | {"app_dir": "/lustre/home/alice/x"})
        )
    (prof / "host/notes.txt").write_text("s3cret")
    pack(build, tmp_path, prof.parent)
    packed = contents(tmp_path / "capture.tar.gz")
    for secret in b"alice", b"node-17", b"corp", b"lustre", b"AA-BB", b"s3cret", b"10.2.3.4":
        assert secret not in packed
    before = export(prof, dest=tmp_path / "before").csv("op_summary")
    export(tmp_path / "capture.tar.gz", dest=tmp_path / "after")
    after = read_csv(*(tmp_path / "after").rglob("op_summary*.csv"))
    assert [row | {"Op Name": ""} for row in after] == [row | {"Op Name": ""} for row in before]
    masked = [row["Op Name"] for row in after[-len(names) :]]
    assert (len(set(masked)), masked[-1]) == (len(names), names[-1])


def test_a_path_that_is_cut_over_two_marks(build, tmp_path, prof):
    Capture(A2).write(prof)
    text = b"." * 140 + b" /home/bob/secret/project.py done"
    (prof / "host/data").mkdir(exist_ok=True)
    (prof / "host/data/aging.additional.msproftx.slice_0").write_bytes(
        b"".join(
            (b"\x5a\x5a".ljust(24, b"\0") + bytes([1, 0, i, 0])).ljust(100, b"\0") + piece.ljust(156, b"\0")
            for i, piece in enumerate([text[:155], text[155:]])
        )
    )
    pack(build, tmp_path, prof)
    packed = contents(tmp_path / "capture.tar.gz")
    assert (b"bob" in packed, b"project" in packed, b" done" in packed) == (False, False, True)


def test_sampled_programs_are_masked(build, tmp_path, prof):
    Capture(A2).write(prof)
    (prof / "host/data").mkdir(exist_ok=True)
    for name, text in {
        "7-CpuUsage.data": "7 (secret (a) b) S 1 2\nProcessName:secret (a) b\ncpu 1 2\n",
        "host_syscall.data": "1.5 (0.1 ms): secret/x/8 futex() = 0\n2.5 (0.1 ms): read(fd: 3) = 0\n",
    }.items():
        (prof / f"host/data/{name}.slice_0").write_text(text)
    pack(build, tmp_path, prof)
    packed = contents(tmp_path / "capture.tar.gz")
    assert re.search(rb"7 \((x+\d+)\) S 1 2\nProcessName:\1\ncpu 1 2\n", packed)
    assert re.search(rb"ms\): x+\d+/8 futex\(\) = 0\n2.5 \(0.1 ms\): read\(fd: 3\) = 0\n", packed)
    assert b"secret" not in packed


def test_real_captures_give_the_same_reports(build, export, shared, tmp_path):
    for name in "a2-contexts", "a2-pytorch", "310b-level1", "310b-crashed":
        source, archive = shared / "captures" / name, tmp_path / f"{name}.tgz"
        told = json.loads(pack(build, tmp_path, source, "--json", f"--output={archive}").stdout)
        assert told["bytes"] == archive.stat().st_size < told["raw_bytes"]
        assert b"/home/" not in contents(archive)
        assert b"host0" not in contents(archive)
        export(source, dest=tmp_path / name / "before")
        export(archive, dest=tmp_path / name / "after")
        assert reports(tmp_path / name / "after") == reports(tmp_path / name / "before") != {}


def test_refusals_leave_nothing_and_replace_nothing(build, tmp_path):
    (tmp_path / "mine.tgz").write_text("mine")
    assert "mine.tgz exists" in pack(build, tmp_path, ".", "--output=mine.tgz", status=2).stderr
    assert "must end in .tar.gz" in pack(build, tmp_path, ".", "--output=a.zip", status=2).stderr
    assert "no capture" in pack(build, tmp_path, ".", status=1).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_write_that_fails_midway_is_not_blamed_on_the_capture(build, prof, tmp_path):
    model(Capture(A2)).write(prof)
    noise = random.Random(1).randbytes(1 << 19)
    for number in range(40):
        (prof / f"device_0/data/unknown.data.0.slice_{number}").write_bytes(noise)
    process = pack(
        build,
        tmp_path,
        prof,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    assert re.search("cannot write .*: File too large", process.stderr)
    assert list(tmp_path.iterdir()) == [prof]

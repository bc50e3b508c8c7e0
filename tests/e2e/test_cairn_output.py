"""The commands that write one file."""

import resource
import subprocess

import pytest

from synthetic import CUBE, Capture
from synthetic.capture import US


@pytest.mark.parametrize("command", ["report", "trace", "pack"])
def test_a_failed_write_leaves_nothing(build, prof, tmp_path, command):
    capture = Capture()
    capture.kernel("matmul", CUBE, 100 * US)
    capture.write(prof)
    place = tmp_path / "place"
    place.mkdir()
    done = subprocess.run(
        [build / "bin/cairn", command, prof, "-o", place / "file.tgz"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    assert "File too large" in done.stderr
    assert not list(place.iterdir())

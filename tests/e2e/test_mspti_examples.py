"""Each program in examples/mspti prints what it says it does."""

import re
import subprocess

import pytest

from in_python import ROOT, environment, run_python

# For each program, how many of its lines match each pattern.
EXPECTED = {
    "activity": {r"kernel \w*Add\w* on device 0: [1-9]\d* ns": 3},
    "callback": {r"aclrtSetDevice returned 0 after \d{1,10} ns": 1, r"aclrt\w+ returned 0 .*": 7},
    "markers": {
        r"host mark \d+ 'ready' in 'default' at \d{19}": 1,
        r"host start \d+ 'forward' in 'model' .*": 1,
        r"(host|device) (start|end) .*": 4,
        r".*unseen.*": 0,
    },
    "external_correlation": {r"kernels in step (\d): \1": 3},
    "communication": {
        r"device [01]: call HcclAllReduce at [\d.]+ GB/s": 2,
        r"device [01]: operator \S+ of 65536 elements by \S+ in [1-9]\d* ns": 2,
    },
    "kernel_metrics": {r"\w*Add\w*: aiv_vec_ratio = 0\.\d+": 1},
    "always_on": {r"50000 marks, 0 dropped; the last was 'request 50000'": 1},
}


def assert_prints(output, expected):
    lines = output.splitlines()
    found = {pattern: sum(bool(re.fullmatch(pattern, line)) for line in lines) for pattern in expected}
    assert found == expected, output


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("examples/mspti/*.c")))
def test_c_example(build, tmp_path, name):
    program = build / "examples/mspti" / name
    process = subprocess.run([program], cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False)
    assert (process.returncode, process.stderr) == (0, "")
    assert_prints(process.stdout, EXPECTED[name])
    assert not list(tmp_path.iterdir())


def test_python_example(build, sanitized, tmp_path):
    process = run_python([ROOT / "examples/mspti/monitor.py"], environment(build, sanitized), tmp_path)
    expected = {
        r"kernel scale: \d+ ns": 3,
        r"range \d+ on the host: .*": 3,
        r"range \d+ on the device: .*": 3,
    }
    assert_prints(process.stdout, expected)

"""Whatever goes wrong under a command that writes files, it does not crash, hang, leave part of a file,
change its input or lose anything without a word. Each test tries a seeded sample of all that can go wrong:
CAIRN_MISHAPS sets its size."""

import json
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from reports import snapshot
from writers import COMMANDS, Writer

TRIALS = int(os.environ.get("CAIRN_MISHAPS", "8"))
# With a question mark, strace accepts a call that this architecture lacks.
WRITES = "write,writev,pwrite64,pwritev,copy_file_range,ftruncate,fallocate,fsync,fdatasync"
NAMINGS = "?mkdir,mkdirat,?rename,?renameat,renameat2,?link,linkat,?symlink,symlinkat"


@pytest.fixture(scope="module", params=COMMANDS)
def writer(request, build, tmp_path_factory):
    made = Writer(build, tmp_path_factory.mktemp(request.param), request.param)
    assert made.run() == made.sound
    return made


@pytest.fixture(scope="module")
def one_core():
    """On one core the work is done by one thread, so that a call's number means the same each time."""
    return "taskset", "-c", str(random.choice(sorted(os.sched_getaffinity(0))))


@pytest.fixture
def strace(writer, one_core):
    """A function that runs the command under strace, and gives the outcome and the calls."""
    works = (
        shutil.which("strace") and not subprocess.run(["strace", "-qenone", "true"], check=False).returncode
    )
    if not works:
        pytest.skip("strace is missing, or may not trace")
    log = writer.root / "calls"
    leaks_off = writer.env["ASAN_OPTIONS"] + ":detect_leaks=0"  # LeakSanitizer does not work under a tracer.

    def run(*flags):
        outcome = writer.run(*one_core, "strace", "-qq", "-y", "-o", log, *flags, ASAN_OPTIONS=leaks_off)
        return outcome, log.read_text(errors="replace").splitlines()

    return run


def steps(strace):
    """Each call that writes or names a file, as strace's name for it and its number among those."""
    seen = Counter()
    for line in strace(f"--trace={WRITES},{NAMINGS},openat,close")[1]:
        call = line.partition("(")[0]
        seen[call] += 1
        is_new = "O_CREAT" in line and "O_NOFOLLOW" not in line  # SQLite opens a file that we have made.
        is_output = re.search(r"/out\b", line) and (call != "openat" or is_new)
        if is_output or line.startswith("write(1<"):
            yield call, seen[call]


def sample(cases):
    cases = list(cases)
    assert cases
    return random.Random(1).sample(cases, min(TRIALS, len(cases)))


def is_account(name):
    """These files say what went wrong, so they may differ."""
    return re.search("export_report|cairn_report", name)


def partial_files(writer, outcome):
    whole = set(writer.sound.files)
    return [name for name, data in outcome.files if (name, data) not in whole and not is_account(name)]


def complaint(writer, outcome):
    """What is wrong with how the command met a failure of the system, if anything."""
    if outcome.status < 0 or outcome.status == 99:
        return "crashed"
    if outcome.hidden:
        return "left hidden files"
    if outcome.status == 0:
        differing = sorted({name for name, _ in set(outcome.files) ^ set(writer.sound.files)})
        differing += ["stdout"] * (outcome.stdout != writer.sound.stdout)
        return differing and f"succeeded with other results: {differing}"
    if not re.search(rb"No space left|disk is full|out of memory|Cannot allocate", outcome.stderr):
        return "did not name the cause"
    partial = partial_files(writer, outcome)
    return partial and f"left partial files: {partial}"


def assert_none(writer, complaints):
    found = [f"{case}: {what}: {outcome.stderr[-300:]}" for case, what, outcome in complaints if what]
    assert not found, "\n".join(found)
    assert snapshot(writer.input) == writer.original


def test_a_write_that_fails(writer, strace):
    def trial(call, number):
        outcome, calls = strace(f"--trace={call}", f"--inject={call}:error=ENOSPC:when={number}")
        (failed,) = [line for line in calls if "(INJECTED)" in line]
        return failed[:200], complaint(writer, outcome), outcome

    assert_none(writer, [trial(*step) for step in sample(steps(strace))])


def test_an_answer_that_cannot_be_printed(writer):
    writer.clear()
    with open("/dev/full", "wb") as full:
        process = subprocess.run(
            writer.command, cwd=writer.input, env=writer.env, stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert process.returncode == 1
    assert b"No space left" in process.stderr
    assert set(writer.files()) <= set(writer.sound.files)


def test_a_kill_and_the_run_after_it(writer, strace):
    def trial(call, number):
        killed, calls = strace(f"--trace={call}", f"--inject={call}:signal=KILL:when={number}")
        assert killed.status == -9
        if writer.name == "pack":  # It replaces nothing.
            (writer.output / "a.tar.gz").unlink(missing_ok=True)
        after = writer.run(again=True)
        what = partial_files(writer, killed)
        what = what or (after.status or not set(writer.sound.files) <= set(after.files)) and "no recovery"
        left = [path for folder in after.hidden for path in folder.rglob("*") if path.stat().st_size]
        return calls[-2][:200], what or left, after

    assert_none(writer, [trial(*step) for step in sample(steps(strace))])


@pytest.fixture(scope="module")
def failing_malloc(sanitized, tmp_path_factory):
    if sanitized:
        pytest.skip("the sanitizer has its own allocator")
    library = tmp_path_factory.mktemp("malloc") / "failing.so"
    source = Path(__file__).parent / "programs/failing_malloc.c"
    subprocess.run([os.environ.get("CC", "cc"), "-shared", "-fPIC", source, "-o", library], check=True)
    return f"LD_PRELOAD={library}"


def test_an_allocation_that_fails(writer, failing_malloc, one_core):
    wrapper = *one_core, "env", failing_malloc

    def trial(number):
        outcome = writer.run(*wrapper, FAIL_ALLOCATION=str(number))
        return f"allocation {number}", complaint(writer, outcome), outcome

    count = int(writer.run(*wrapper).stderr.split()[-1])
    assert_none(writer, [trial(number) for number in sample(range(1, count + 1))])


def test_four_at_once(writer):
    writer.clear()
    processes = [writer.start() for _ in range(4)]
    said = [writer.finish(process)[1] for process in processes]
    winners = 1 if writer.name == "pack" else 4  # It replaces nothing.
    assert [process.returncode for process in processes].count(0) == winners, said
    assert sum(b"exists" in text for text in said) == 4 - winners
    assert set(writer.files()) == set(writer.sound.files)
    assert not list(writer.output.rglob(".*"))
    assert snapshot(writer.input) == writer.original


def damages(writer):
    chance = random.Random(2)
    for name, data in sorted(writer.original.items()):
        for offset in sorted({0, len(data) - 1, *chance.choices(range(len(data)), k=8)}) if data else ():
            yield name, "cut", offset, data[:offset]
            flipped = data[offset] ^ chance.choice([0xFF, 0x80, 1 << chance.randrange(7)])
            yield name, "flip", offset, data[:offset] + bytes([flipped]) + data[offset + 1 :]


def complaint_of_damage(writer, outcome, how):
    """A flipped byte may be just another number, but a cut that changes the results must be told."""
    if outcome.status < 0 or outcome.status == 99:
        return "crashed"
    if outcome.hidden:
        return "left hidden files"
    if writer.name.startswith(("pack", "bundle")):  # They carry files as they are.
        return outcome.status and "failed"
    for name, data in outcome.files:
        if name.endswith(".json"):
            json.loads(data.replace(b"T", b"1"))  # A number may have been taken for a stamp.
    is_told = outcome.stderr not in (b"", writer.sound.stderr) or b"damaged ranks" in outcome.stdout
    is_same = outcome.status == 0 and (how == "flip" or outcome.files == writer.sound.files)
    return not is_told and not is_same and "said nothing"


def test_a_file_that_is_cut_or_has_a_byte_flipped(writer):
    def trial(name, how, offset, data):
        (writer.input / name).write_bytes(data)
        try:
            outcome = writer.run()
            assert snapshot(writer.input) == writer.original | {name: data}
        finally:
            (writer.input / name).write_bytes(writer.original[name])
        return f"{name}: {how} at {offset}", complaint_of_damage(writer, outcome, how), outcome

    assert_none(writer, [trial(*damage) for damage in sample(damages(writer))])


def test_an_empty_file_of_pytorchs_records_is_a_loss(build, tmp_path):
    writer = Writer(build, tmp_path, "torch")
    next(writer.input.rglob("torch.op_mark")).write_bytes(b"")
    assert b"FRAMEWORK/torch.op_mark is empty" in writer.run().stderr

"""From a simulated AI Core Error, whose kernel and cause are known, through each of the fault tools."""

import json
import os
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest

from faulted import CAUSES, RAMP, TOKENS, fault, injected_kernel, only, run_at_home

CHIPS = ("a2", "a3", "950", "310b", "310", "310p", "910")
WITH_VECTOR_CORES = ("a2", "a3", "950")
WITH_ONE_WORD = ("310", "310p", "910")
FAULT_OFFSET = 0x1A4


def succeed(home, *command, **variables):
    process = run_at_home(command, home, **variables)
    assert process.returncode == 0, process.stdout + process.stderr
    return process


def explain(build, home, source):
    return json.loads(succeed(home, build / "bin/cairn", "explain", "--json", source).stdout)["faults"]


def assert_same_tensors(folder, pattern, expected):
    for name, values in expected.items():
        loaded = np.load(only(folder, pattern.format(name)))
        assert loaded.dtype == values.dtype
        np.testing.assert_array_equal(loaded, values)


@pytest.mark.parametrize("cause", CAUSES)
@pytest.mark.parametrize("chip", CHIPS)
def test_explain_finds_the_injected_fault_in_console_text_and_in_logs(build, tmp_path, chip, cause):
    process = fault(build, tmp_path, cause, CAIRN_SIM_CHIP=chip, NPU_COLLECT_PATH=tmp_path)
    operator, bit, code = CAUSES[cause]
    if cause == "misaligned" and chip in WITH_ONE_WORD:
        bit = 4
    # Without the line in which the example gives the answer away.
    console = [line for line in (process.stdout + process.stderr).splitlines() if "injected" not in line]
    (tmp_path / "console.txt").write_text("\n".join(console))
    core = "aivec" if chip in WITH_VECTOR_CORES and cause != "conflict" else "aicore"
    stream, task = map(int, re.search(r"report_stream_id=(\d+), task_id=(\d+)", process.stderr).groups())
    cores = sorted(set(map(int, re.findall(r"core id is (\d+)", process.stderr))))
    key, number = ("code", code) if chip == "950" else ("bit", bit)

    for source in ("console.txt", "ascend/log", "."):
        (found,) = explain(build, tmp_path, source)
        assert found["class"] == ("timeout" if cause == "timeout" else core)
        assert found["kernel"] == injected_kernel(process)
        assert found["kernel"].startswith(f"{operator}_")
        assert (found["device"], found["stream"], found["task"], found["cores"]) == (0, stream, task, cores)
        assert [each[key] for each in found["causes"]] == ([] if number is None else [number])
        assert (found["verdict"] == "hardware") == (cause == "ecc")
        assert bool(found["assertion"]) == (cause == "assert")
        assert found["offset_exact"] == (number is not None)
        assert found["offset"] == FAULT_OFFSET if found["offset_exact"] else found["offset"] > FAULT_OFFSET


def launch(build, home, cause, *flags, **variables):
    task = shlex.join([str(build / "examples/transformer"), "--steps=1", f"--fault={cause}"])
    command = [build / "bin/asys", "launch", f"--task={task}", "--output=bundle", *flags]
    process = run_at_home(command, home, **variables)
    assert process.returncode == 1, process.stdout + process.stderr
    return process


@pytest.mark.parametrize(
    ("chip", "cause", "status"),
    [
        ("a2", "address", 101),
        ("a3", "timeout", 101),
        ("950", "nan", 104),
        ("310p", "conflict", 101),
        ("910", "ecc", 0),
    ],
)
def test_msaicerr_names_what_was_injected_and_its_case_runs(build, tmp_path, simulator, chip, cause, status):
    kernel = injected_kernel(launch(build, tmp_path, cause, CAIRN_SIM_CHIP=chip))
    bundle = only(tmp_path, "bundle/asys_output_*")
    assert kernel in only(bundle, "dfx/log/host/cann/debug/plog/*").read_text()
    assert "CqReport" in only(bundle, "dfx/atrace/**/*.txt").read_text()

    command = [build / "bin/msaicerr", "-p", "bundle", "-out", "reports"]
    process = run_at_home(command, tmp_path, CAIRN_SIM_CHIP=chip, **simulator)
    assert process.returncode == status, process.stdout + process.stderr
    info = only(tmp_path, "reports/info_*/aicerror_*/info.txt").read_text()
    _, bit, code = CAUSES[cause]
    assert re.search(rf"^kernel name *: {kernel}$", info, re.MULTILINE)
    number = f"code {code}" if chip == "950" else f"bit {bit}"
    assert ("timeout (507014," if cause == "timeout" else f"\n{number}: ") in info
    fails_again = cause != "ecc"
    assert ("case failed to be executed" if fails_again else "case executed successfully") in info

    # The case is complete: it runs elsewhere, without the bundle.
    case = only(tmp_path, "reports/info_*/aicerror_0_*/single_op").rename(tmp_path / "moved")
    for folder in (tmp_path / "bundle", tmp_path / "reports", case / "log"):
        shutil.rmtree(folder)
    rerun = run_at_home([case / "run.sh"], tmp_path, CAIRN_SIM_CHIP=chip, **simulator)
    assert rerun.returncode == fails_again, rerun.stdout + rerun.stderr
    assert (f"fault kernel_name={kernel}," in rerun.stdout + rerun.stderr) == fails_again


def test_the_archive_without_tensors_still_explains_the_fault(build, tmp_path):
    kernel = injected_kernel(launch(build, tmp_path, "address", "--tar"))
    (found,) = explain(build, tmp_path, only(tmp_path, "bundle/asys_output_*[0-9].tar.gz"))
    assert (found["kernel"], found["causes"][0]["bit"]) == (kernel, CAUSES["address"][1])


def test_collect_gathers_a_run_that_it_did_not_launch(build, tmp_path, simulator):
    fault(
        build, tmp_path, "nan", "--device=3", ASCEND_DUMP_SCENE="aic_err_brief_dump", ASCEND_DUMP_PATH="far"
    )
    succeed(tmp_path, build / "bin/asys", "collect", "--output=bundle")
    assert only(tmp_path, "bundle/*/dfx/data-dump/3/exception_info.*").is_file()
    process = run_at_home([build / "bin/msaicerr", "-p", "bundle"], tmp_path, **simulator)
    assert process.returncode == 104, process.stdout + process.stderr
    assert "case failed to be executed" in only(tmp_path, "info_*/aicerror_0_*/info.txt").read_text()


@pytest.fixture
def lookup_dump(build, tmp_path):
    launch(build, tmp_path, "address")
    return only(tmp_path, "bundle/*/dfx/data-dump/0/GatherV2.*")


LOOKUP = {"input.0": RAMP, "input.1": TOKENS, "output.0": np.zeros_like(RAMP)}


def test_numpy_loads_the_tensors(build, tmp_path, lookup_dump):
    succeed(tmp_path, build / "bin/msaicerr", "-d", lookup_dump, "-out", "tensors")
    assert len(list(tmp_path.glob("tensors/*"))) == len(LOOKUP)
    assert_same_tensors(tmp_path / "tensors", lookup_dump.name + ".{}.npy", LOOKUP)


def test_a_brief_dump_holds_the_same_values(build, tmp_path):
    fault(build, tmp_path, "nan", ASCEND_DUMP_SCENE="aic_err_brief_dump")
    dump = only(tmp_path, "extra-info/data-dump/0/exception_info.*")
    succeed(tmp_path, build / "bin/msaicerr", "-d", dump, "-dtype", "float32")
    spoiled = RAMP.copy()
    spoiled[0, 5:7] = np.nan, np.inf
    assert_same_tensors(dump.parent, dump.name + ".{}.npy", {"input.0": spoiled, "input.1": RAMP})


def test_the_vendors_converter_reads_the_same_dump(tmp_path, lookup_dump):
    vendor = shlex.split(os.environ.get("VENDOR_MSAICERR", ""))
    if not vendor:
        pytest.skip("no vendor's msaicerr: set VENDOR_MSAICERR")
    theirs = tmp_path / "vendor"
    theirs.mkdir()
    subprocess.run([*vendor, "-d", lookup_dump, "-out", theirs], cwd=theirs, check=True)
    assert_same_tensors(theirs, "*.{}.*.npy", LOOKUP)


@pytest.mark.parametrize("given", ["packed", "packed/*[0-9].tar.gz"])
def test_msaicerr_reads_the_dump_of_a_packed_bundle(build, tmp_path, given):
    fault(build, tmp_path, "nan", ASCEND_DUMP_SCENE="aic_err_brief_dump")
    succeed(tmp_path, build / "bin/asys", "collect", "--tar", "--output=packed")
    process = run_at_home([build / "bin/msaicerr", "-p", only(tmp_path, given)], tmp_path)
    assert process.returncode == 104, process.stdout + process.stderr
    assert only(tmp_path, "info_*/README.txt").read_text().count("Kernel ") == 1
    assert all(link.is_file() for link in only(tmp_path, "info_*/collection/plog").iterdir())

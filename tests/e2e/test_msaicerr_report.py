"""msaicerr -p and -e: the report's files, sections and exit codes, and the single-operator case."""

import json
import os
import random
import re
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest

from compiling import CC, cc
from faulted import fault, injected_kernel, only, run_at_home
from synthetic.dumps import Tensor, field, write_dump

BINARY = "Add_0123abcd"
KERNEL = BINARY + "_7"
DUMP = "exception_info.2.1.20260101120000500"
X, Y, BASE = 0x12C000000000, 0x12C000100000, 0x12C100000000
ARG_INDEX = {"input": 10, "output": 12}
SECTIONS = [
    "1. Basic information",
    "2. AI Core DFX Register",
    "3. Operator Error Line Number",
    "4. Operator Input/Output Memory",
    "5. Operator Dump File Parsing",
    "6. Execution Result of the Single-Operator Test Case",
]


def line(text, module="RUNTIME", level="ERROR"):
    origin = "[tid:77] " if module == "IDEDD" else "77 Print:"
    return f"[{level}] {module}(77,python):2026-01-01-12:00:00.100.000 [a.cc:1]{origin}{text}\n"


def plog(kernel=KERNEL, words=(X, Y), tensors=(), dump=DUMP, more=""):
    text = line(
        "The error from device(chipId:0, dieId:0), serial number is 1, there is an aivec error exception, "
        "core id is 5, error code = 0x800000, dump info: pc start: 0x1240000000, current: 0x1240000020, "
        "vec error info: 0, mte error info: 0x3000006, ifu error info: 0, ccu error info: 0, "
        f"cube error info: 0, biu error info: 0, aic error mask: 0, para base: {BASE:#x}."
    )
    text += line(
        "Aicore kernel execute failed, device_id=0, stream_id=2, report_stream_id=2, task_id=1, flip_num=0, "
        f"fault kernel_name={kernel}, fault kernel info ext=none, program id=0, hash=1."
    )
    if words:
        text += line(f"[AIC_INFO] args(0 to {len(words)}) after execute:{', '.join(map(hex, words))},  ")
    text += line("tilingKey = 7, print 1 Times totalLen=(2*8), argsSize=16, blockDim=24")
    for index, address, size in tensors:
        text += dumper(f"begin to load normal tensor, index:{index}")
        text += dumper(f"exception info dump args data, addr:{address:#x}; size:{size} bytes")
        text += dumper(f"end to load normal tensor, index:{index}")
    return text + more + (dumper(f"dump exception to file, file: /job/data-dump/0/{dump}") if dump else "")


def dumper(text):
    return line(f"[Dump][Exception] {text}", "IDEDD")


def tensor(values, place, role="input", data_type=1, more=b""):
    data = values if isinstance(values, bytes) else np.array(values, "f4").tobytes()
    return Tensor(data, data_type, role=role, more=field(ARG_INDEX[role], place) + more)


@pytest.fixture
def folder(tmp_path):
    """A hand-gathered fault, whose files a test replaces."""
    path = tmp_path / "故障 1"
    path.mkdir()
    (path / "plog-77_1.log").write_text(plog())
    write_dump(path / DUMP, [tensor([1, 2, 3, 6], 0), tensor([0] * 4, 1, "output")])
    describe(path)
    (path / f"{BINARY}.o").write_text("no ELF")
    return path


def describe(folder, **keys):
    keys |= {"binFileName": BINARY, "kernelName": BINARY, "kernelList": [{"kernelName": KERNEL}]}
    (folder / f"{BINARY}.json").write_text(json.dumps(keys))


@pytest.fixture
def msaicerr(build, tmp_path):
    """Runs where no compiler works, unless the variables name one."""

    def run(*words, status, **variables):
        variables = {"CC": "false", "LD_LIBRARY_PATH": "", "TMPDIR": tmp_path} | variables
        result = run_at_home([build / "bin/msaicerr", *words], tmp_path, **variables)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout + result.stderr

    return run


@pytest.fixture
def report(msaicerr, tmp_path):
    """Returns the first fault's info.txt."""

    def run(directory, status=101, **variables):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        msaicerr("-p", directory, "-out", "out", status=status, **variables)
        return only(tmp_path, "out/info_*/aicerror_0_*/info.txt").read_text()

    return run


@pytest.fixture(scope="module")
def recorder(build, tmp_path_factory):
    home = tmp_path_factory.mktemp("recorder")
    (home / "lib64").mkdir()
    (home / "include").symlink_to(build / "sim/include")
    source = Path(__file__).parent / "programs/recording_acl.c"
    cc("-shared", "-fPIC", f"-I{home}/include", source, "-o", home / "lib64/libascendcl.so")
    return {"ASCEND_HOME_PATH": home, "CC": CC}


def seen(tmp_path):
    """The arguments of the case's launch, and the bytes at each."""
    data = only(tmp_path, "out/*/*/single_op/seen.bin").read_bytes()
    return zip(*struct.iter_unpack("<Q64s", data))


def test_report_has_the_vendors_layout_and_leaves_the_folder_alone(folder, report, tmp_path):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    info = report(folder)
    assert re.findall(r"^\*{3,}([^*]+)\*+$", info, re.M) == SECTIONS
    for expected in ("core id           : 5", f"kernel name       : {KERNEL}", "bit 23: MTE", "is no ELF"):
        assert expected in info
    assert "float32: Max: 6, Min: 1, Mean: 3, Std: 1.870829" in info
    assert "Single-operator test case not executed." in info
    root = only(tmp_path, "out/info_*")
    assert (root / "aicerror_0_20260101120000").is_dir()
    assert KERNEL in (root / "README.txt").read_text()
    assert np.load(root / f"collection/dump/{DUMP}.input.0.npy").tolist() == [1, 2, 3, 6]
    assert (root / "collection/plog/plog-77_1.log").read_text() == plog()
    assert {path.name for path in root.glob("collection/compile/*")} == {f"{BINARY}.o", f"{BINARY}.json"}
    assert before == {path: path.read_bytes() for path in folder.iterdir()}


def test_refusals(folder, msaicerr, tmp_path):
    assert "absent" in msaicerr("-p", "absent", status=2)
    assert "-out" in msaicerr("-p", folder, "-out", folder / "new/deeper", status=2)
    assert not (folder / "new").exists()
    assert not list(tmp_path.glob("info_*"))
    (folder / "plog-77_1.log").write_text("RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB\n")
    for _ in range(2):
        assert "no AI Core Error" in msaicerr("-p", folder, status=8)
    assert ["memory" in path.read_text() for path in tmp_path.glob("info_*/aicerror/info.txt")] == [True] * 2


@pytest.mark.parametrize(("role", "status"), [("input", 104), ("output", 101)])
def test_nan_and_inf(folder, report, role, status):
    write_dump(folder / DUMP, [tensor([1, np.nan, np.inf, -np.inf], 0, role)])
    assert f"{role}[0] has NaN/INF: 1 NaN and 2 Inf, the first at element 1." in report(folder, status)


@pytest.mark.parametrize(("mode", "status"), [("", 104), ("DtypeByte", 101)])
def test_types_come_from_the_json_past_an_absent_input(folder, report, mode, status):
    inputs = [{"dtype": "int32"}, {"dtype": "int8"}, [{"dtype": "bfloat16", "dtype_match_mode": mode}]]
    describe(folder, supportInfo={"inputs": inputs})
    write_dump(
        folder / DUMP, [tensor(b"\xff" * 4, 0, data_type=0), tensor(b"\x80\x3f\xc0\x7f", 2, data_type=0)]
    )
    info = report(folder, status)
    assert "int32: Max: -1," in info
    assert "bfloat16: Max: 1," in info


def test_any_changed_argument_is_found(folder, report):
    before = line(f"[AIC_INFO] args before execute(0 to 2): {X:#x} {Y:#x} 0x20 ", "IDEDD", "INFO")
    (folder / "plog-77_1.log").write_text(plog(words=(X, Y, 0x21), more=before))
    assert "arg[2] changed from 0x20 to 0x21" in report(folder, 106)
    (folder / "plog-77_1.log").write_text(plog(words=(X, Y, 0x20), more=before))
    assert "arguments are the same" in report(folder)


def test_bad_addresses(folder, report):
    (folder / "plog-77_1.log").write_text(plog(tensors=[(0, X, 16), (1, 1 << 50, 16)]))
    info = report(folder, 102)
    assert f"arg[0] addr: {X:#x} end_addr:{X + 16:#x} size: 0x10" in info
    assert "0x4000000000000 is out of range" in info
    unreadable = dumper(f"the address maybe invalid, D2H failed, addr info: {Y:#x};16.")
    (folder / "plog-77_1.log").write_text(plog(tensors=[(0, X, 16), (1, Y, 16)], more=unreadable))
    assert f"{Y:#x} is out of range" in report(folder, 102)


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ("", 101),
        (line("a graph runs", "GE", "INFO"), 105),
        (line(f"AtomicLaunchKernelWithFlag_{KERNEL}", "GE", "INFO"), 101),
        (line("The dha(mata) info from device(0), dha id is 4, dha status 1 info:0"), 101),
        (line("The dha(mata) info comes from device(0), the dha id is 4, dha status 1 info: 0xf."), 107),
    ],
    ids=["silent", "not-cleared", "cleared", "no-status", "overflow"],
)
def test_kernels_that_accumulate(folder, report, more, status):
    describe(folder, compileInfo={}, parameters=[None, {"dtype": "float32", "init_value": 0}])
    (folder / "plog-77_1.log").write_text(plog(more=more))
    report(folder, status)


@pytest.mark.parametrize(
    ("name", "matches"),
    [
        (DUMP, True),
        ("Add.node_3.1.20260101120001000", True),
        ("exception_info.2.1.1767240000500000", True),
        ("exception_info.3.1.20260101120000500", False),
        ("exception_info.2.11.20260101120000500", False),
        ("exception_info.2.1.20251231120000500", False),
    ],
)
def test_a_dump_that_the_log_does_not_name(folder, report, name, matches):
    (folder / "plog-77_1.log").write_text(plog(dump=None))
    (folder / DUMP).rename(folder / name)
    assert (f"dump file: {folder / name}" in report(folder)) == matches


def test_files_of_other_runs_and_kernels_are_not_taken(folder, report):
    (folder / DUMP).rename(folder / DUMP.replace("500", "501"))
    (folder / f"{BINARY}.o").rename(folder / "Add_0123.o")
    (folder / "Add_0123.json").write_text('{"kernelName": "Add_0123"}')
    info = report(folder)
    assert f"not in the folder. It was written to /job/data-dump/0/{DUMP}" in info
    assert "kernel file       : \n" in info
    (folder / "Add_0123.json").write_bytes(b"\xef\xbb\xbf" + (folder / f"{BINARY}.json").read_bytes())
    assert f"kernel file       : {folder}/Add_0123.o\n" in report(folder)


def test_a_cut_dump_gives_its_whole_tensors_and_no_case(folder, report):
    os.truncate(folder / DUMP, (folder / DUMP).stat().st_size - 1)
    info = report(folder)
    assert "Max: 6" in info
    assert "No case was made: the dump is cut." in info


def test_the_instruction_is_found_in_its_function(folder, report, tmp_path):
    source = ".text\n" + "".join(
        f".globl {name}\n.type {name}, %function\n{name}:\n.fill 16, 4, {word}\n.size {name}, 64\n"
        for name, word in ((KERNEL + "0", 0x11111111), (KERNEL, 0x22222222))
    )
    cc("-c", "-xassembler", "-", "-o", folder / f"{BINARY}.o", text=source)
    info = report(folder, PATH=tmp_path)
    assert f"{KERNEL}, 64 bytes at 0x40" in info
    assert "*       58: 22222222" in info
    tool = tmp_path / "cce-objdump"
    tool.write_text(
        "#!/bin/sh\necho '; add.h:12\n      54: 01 ADD\n      58: 02 MOV_OUT\n      5c: 03 RET'\n"
    )
    tool.chmod(0o755)
    info = report(folder, PATH=tmp_path)
    assert "source line       : add.h:12" in info
    assert "*      58: 02 MOV_OUT\nThe whole listing" in info


@pytest.mark.parametrize("seed", range(3))
def test_the_case_rebuilds_the_launchs_memory(folder, report, recorder, tmp_path, seed):
    """Views of one buffer, a null, an unknown pointer, and tiling data inside the arguments."""
    chance = random.Random(seed)
    memory = chance.randbytes(1024)
    starts = [chance.randrange(200) for _ in range(4)]
    tiling = struct.pack("<2Q", X + 300, 5)  # A number that only looks like a pointer.
    words = [*(X + start for start in starts), 0, Y, BASE + 56, X + 300, 5]
    tensors = [tensor(memory[start : start + 400], i, data_type=4) for i, start in enumerate(starts)]
    write_dump(folder / DUMP, [*tensors, tensor(tiling, 6, data_type=0, more=field(11, 7))])
    (folder / "plog-77_1.log").write_text(plog(words=words))
    info = report(folder, 0, **recorder)
    arguments, data = seen(tmp_path)
    assert list(data[:4]) == [memory[start : start + 64] for start in starts]
    assert {a - start for a, start in zip(arguments, starts)} == {arguments[0] - arguments[0] % 512}
    assert (arguments[4], data[6][:16]) == (0, tiling)
    assert arguments[5] not in (0, Y)
    assert f"tiling data in int64: [{X + 300}, 5]" in info
    assert "blocks 24" in only(tmp_path, "out/*/*/single_op/run.log").read_text()


def test_the_case_follows_a_list_of_tensors(folder, report, recorder, tmp_path):
    listed = dumper(f"begin to load normal pointer tensor, index:0, addr:{BASE + 16:#x}")
    listed += "".join(
        dumper(f"exception info dump args data, addr:{at:#x}; size:4 bytes") for at in (X, X + 512)
    )
    listed += dumper(f"end to load normal pointer tensor, index:0, addr:{BASE + 16:#x}")
    (folder / "plog-77_1.log").write_text(plog(words=(BASE + 16, Y, X, X + 512), more=listed))
    write_dump(folder / DUMP, [tensor(b"abcd", 0), tensor(b"efgh", 0), tensor(b"ijkl", 1, "output")])
    report(folder, 0, **recorder)
    arguments, data = seen(tmp_path)
    assert data[0][:16] == struct.pack("<2Q", *arguments[2:])
    assert [at[:4] for at in data[1:]] == [b"ijkl", b"abcd", b"efgh"]


def test_the_case_without_logged_arguments(folder, report, recorder, tmp_path):
    (folder / "plog-77_1.log").write_text(plog(words=()))
    write_dump(folder / DUMP, [tensor(b"abcd", 0), tensor(b"efgh", 2, "output")])
    report(folder, 0, **recorder)
    arguments, data = seen(tmp_path)
    assert (data[0][:4], arguments[1], data[2][:4]) == (b"abcd", 0, b"efgh")


def test_a_kernels_name_stays_text(folder, report, recorder, tmp_path):
    name = 'k"*/??/$(id)`id`\\%s1'
    (folder / "plog-77_1.log").write_text(plog(kernel=name))
    (folder / f"{BINARY}.json").write_text(json.dumps({"kernelName": name, "magic": '"\n#error'}))
    report(folder, 0, **recorder)
    assert f"kernel {name}\n" in only(tmp_path, "out/*/*/single_op/run.log").read_text()


@pytest.mark.parametrize(
    ("cause", "scene", "status", "result"),
    [
        ("address", "brief", 101, "failed to be executed"),
        ("nan", "norm", 104, "failed to be executed"),
        ("timeout", "brief", 101, "failed to be executed"),
        ("ecc", "norm", 0, "executed successfully"),
    ],
)
def test_the_case_runs_on_the_simulator(build, report, simulator, tmp_path, cause, scene, status, result):
    job = tmp_path / "job"
    job.mkdir()
    kernel = injected_kernel(fault(build, job, cause, ASCEND_DUMP_SCENE=f"aic_err_{scene}_dump"))
    files = set(job.rglob("*"))
    info = report(job, status, ASCEND_WORK_PATH=job, NPU_COLLECT_PATH=job, **simulator)
    assert f"function          : {kernel}" in info
    assert f"Single-operator test case {result}." in info
    assert "Sample operator: The sum of two vectors is right." in info
    assert set(job.rglob("*")) == files


def test_each_run_with_a_dump_is_analysed(build, report, tmp_path):
    job = tmp_path / "job"
    job.mkdir()
    kernels = [
        injected_kernel(fault(build, job, cause, ASCEND_DUMP_SCENE="aic_err_brief_dump"))
        for cause in ("address", "conflict")
    ]
    assert kernels[0] in report(job)
    assert kernels[1] in only(tmp_path, "out/*/aicerror_1_*/single_op/launch.h").read_text()


def test_checking_a_device(msaicerr, simulator, tmp_path):
    assert "sum of two vectors is right" in msaicerr("-e", "-dev", "1", status=0, **simulator)
    assert not list(tmp_path.iterdir())
    assert "no device 99" in msaicerr("-e", "-dev", "99", status=1, **simulator)
    assert "was not run" in msaicerr("-e", status=2)


def test_a_device_that_adds_wrongly(build, msaicerr, report, simulator, tmp_path):
    (tmp_path / "idle.h").write_text("#include <aclnnop/aclnn_add.h>\n#define aclnnAdd(...) 0\n")
    simulator["CFLAGS"] += f" -include {tmp_path}/idle.h"
    assert "Element 1 of a sum is 0, not 3." in msaicerr("-e", status=103, **simulator)
    job = tmp_path / "job"
    job.mkdir()
    fault(build, job, "ecc", ASCEND_DUMP_SCENE="aic_err_brief_dump")
    assert "The sample operator fails on this device" in report(job, 103, **simulator)


def test_real_logs_match_their_json(shared, report):
    info = report(shared / "faults/files/gatherv3-trap-2025")
    assert re.search(r"json file +: .*GatherV3_\w+_high_performance.json", info)
    assert "input[1] addr: 0x12d340000000 end_addr:0x12d340000320" in info
    assert "tiling data in int64: [10330, 48, 3," in info
    assert "arguments are the same" in info
    info = report(shared / "faults/files/gatherv2-graph-2023")
    assert re.search(r"json file +: .*te_gatherv2_\w+.json", info)
    assert "probably misread" in info

"""The simulated device on its own: the examples, and programs that a user compiles against it."""

import csv
import os
import shutil
import subprocess
from collections import Counter, namedtuple

import pytest

from compiling import CC, compile_on_simulator

Kernel = namedtuple("Kernel", "device stream task blocks start duration name")

KERNELS_IN_A_STEP = {
    "GatherV2": 1,
    "RmsNorm": 9,
    "MatMulV2": 29,
    "PromptFlashAttention": 4,
    "Add": 8,
    "Gelu": 4,
    "Mul": 4,
    "Cast": 1,
    "SoftmaxV2": 1,
    "MultinomialWithReplacement": 1,
}

PRELUDE = """
#include <acl/acl.h>
#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_matmul.h>
#include <stdio.h>
#include <string.h>
#define SHOW(value) printf("%g\\n", (double)(value))
#define OK(call) if ((call) != 0) { puts(#call); return 1; }
"""


def run(command, **environment):
    environment = os.environ | {"CAIRN_SIM_CHIP": "a2"} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)


@pytest.fixture
def kernels_of(tmp_path):
    """Runs a command and gives the kernels in the simulator's ledger."""

    def kernels(*command, chip="a2"):
        ledger = tmp_path / "ledger"
        ledger.write_text("")
        result = run(command, CAIRN_SIM_CHIP=chip, CAIRN_SIM_LEDGER=str(ledger))
        assert result.returncode == 0, result.stderr
        assert "cairn simulator" not in result.stderr
        rows = (line.split() for line in ledger.read_text().splitlines())
        return [Kernel(*map(int, row[:-1]), row[-1].removesuffix("_high_performance")) for row in rows]

    return kernels


@pytest.fixture
def output_of(build, tmp_path):
    """Compiles the body of a main() as a user would, runs it on device 0, and gives the numbers it shows."""

    def output(body, compiler=CC, suffix="c"):
        if not shutil.which(compiler):
            pytest.skip(f"no {compiler}")
        source, program, sim = tmp_path / f"main.{suffix}", tmp_path / "main", build / "sim"
        opening = "OK(aclInit(NULL)) OK(aclrtSetDevice(0))"
        source.write_text(f"{PRELUDE} int main(void) {{ {opening} {body} return aclFinalize(); }}")
        flags = "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-lascendcl", "-lnnopbase", "-lopapi"
        compile_on_simulator(build, source, program, *flags, compiler=compiler)
        result = run([program], LD_LIBRARY_PATH=f"{sim}/lib64")
        assert result.returncode == 0, result.stdout + result.stderr
        return [float(number) for number in result.stdout.split()]

    return output


@pytest.mark.parametrize("chip", ["a2", "310B"])
def test_every_step_runs_the_same_kernels_for_the_same_time(build, kernels_of, chip):
    kernels = kernels_of(build / "examples/transformer", "--steps", "2", chip=chip)
    assert Counter(kernel.name for kernel in kernels) == {
        name: 2 * n for name, n in KERNELS_IN_A_STEP.items()
    }
    steps = [[(k.name, k.blocks, k.duration) for k in step] for step in (kernels[:62], kernels[62:])]
    assert steps[0] == steps[1]


def test_durations_follow_from_shapes(build, kernels_of):
    kernels = kernels_of(build / "examples/transformer", "--steps", "1")
    square, wide = [kernel.duration for kernel in kernels if kernel.name == "MatMulV2"][3:5]
    peak_ns = 2 * 2048 * 1024 * 1024 / (20 * 8192 * 1.65)
    assert peak_ns < square < 1.5 * peak_ns
    assert 3.5 < wide / square < 4


def test_streams_keep_order_and_wait_for_events(build, kernels_of):
    kernels = kernels_of(build / "examples/transformer", "--steps", "3")
    idle_at = {}
    for previous, kernel in zip([None, *kernels], kernels):
        assert kernel.start >= idle_at.get(kernel.stream, 0)
        idle_at[kernel.stream] = kernel.start + kernel.duration
        if kernel.name == "Cast":
            assert previous.stream != kernel.stream
            assert kernel.start >= idle_at[previous.stream]
    assert len(idle_at) == 2


def test_threads_share_devices(build, kernels_of):
    kernels = kernels_of(build / "examples/burst", "--tasks", "6400", "--threads", "64", "--devices", "8")
    assert Counter(kernel.device for kernel in kernels) == dict.fromkeys(range(8), 800)
    assert {kernel.duration for kernel in kernels} == {200}


@pytest.mark.parametrize(
    ("chip", "program", "count"),
    [
        ("a2", "transformer --steps 3", 186),
        ("310b", "transformer --steps 2", 124),
        ("a2", "burst --tasks 600 --threads 6 --devices 3", 600),
        ("a2", "burst --tasks 66000", 66000),  # Task ids wrap.
    ],
)
def test_the_vendors_parser_finds_what_ran(build, kernels_of, vendor_export, tmp_path, chip, program, count):
    name, *arguments = program.split()
    msprof = [build / "bin/msprof", f"--simulate={chip}", f"--output={tmp_path}"]
    kernels = kernels_of(*msprof, build / "examples" / name, *arguments, chip=chip)
    (capture,) = tmp_path.glob("PROF_*")
    shutil.rmtree(capture / "mindstudio_profiler_output", ignore_errors=True)
    vendor_export(capture)

    (summary,) = capture.glob("mindstudio_profiler_output/op_summary_*.csv")
    rows = list(csv.DictReader(summary.read_text().splitlines()))
    rows.sort(key=lambda row: (int(row["Device_id"]), int(row["Stream ID"]), row["Task Start Time(us)"]))
    assert len(rows) == len(kernels) == count
    for row, kernel in zip(rows, sorted(kernels, key=lambda k: (k.device, k.stream, k.start))):
        assert (int(row["Device_id"]), int(row["Stream ID"]), int(row["Task ID"])) == kernel[:3]
        assert row["OP Type"] == kernel.name
        assert float(row["Task Duration(us)"]) * 1000 == pytest.approx(kernel.duration, abs=2.5)


def test_an_unknown_chip_is_named(build):
    result = run([build / "examples/transformer"], CAIRN_SIM_CHIP="h100")
    assert result.returncode == 1
    assert "CAIRN_SIM_CHIP=h100 is not one of: a2 a3 950 310b 310 310p 910" in result.stderr


@pytest.mark.parametrize("arguments", [["--steps", "x"], ["--steps=-1"], ["--steps"], ["--what"], ["3"]])
def test_bad_options_are_refused(build, arguments):
    result = run([build / "examples/transformer", *arguments])
    assert (result.returncode, result.stdout) == (2, "")
    assert "--steps" in result.stderr


@pytest.mark.parametrize(("compiler", "suffix"), [(CC, "c"), ("c++", "cpp")])
def test_a_program_adds_tensors(output_of, compiler, suffix):
    body = """
        float values[] = {1, 2, 3, 4, 5, 6, 10, 20, 30}, two = 2;
        int64_t matrix[] = {2, 3}, row[] = {3};
        void *memory; uint64_t size; aclOpExecutor *executor;
        OK(aclrtMalloc(&memory, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST))
        OK(aclrtMemcpy(memory, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE))
        aclTensor *x = aclCreateTensor(matrix, 2, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, matrix, 2, memory);
        aclTensor *y = aclCreateTensor(row, 1, ACL_FLOAT, NULL, 6, ACL_FORMAT_ND, row, 1, memory);
        aclScalar *alpha = aclCreateScalar(&two, ACL_FLOAT);
        SHOW(aclnnAddGetWorkspaceSize(x, x, alpha, y, &size, &executor));
        SHOW(aclnnMatmulGetWorkspaceSize(x, x, x, 0, &size, &executor));
        OK(aclnnAddGetWorkspaceSize(x, y, alpha, x, &size, &executor))
        OK(aclnnAdd(NULL, size, executor, NULL))
        OK(aclrtMemcpyAsync(values, sizeof values, memory, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST, NULL))
        OK(aclrtSynchronizeDevice())
        for (int i = 0; i < 6; i++) SHOW(values[i]);
        aclDestroyTensor(x); aclDestroyTensor(y); aclDestroyScalar(alpha);
    """
    assert output_of(body, compiler, suffix) == [161002, 161002, 21, 42, 63, 24, 45, 66]


def test_a_kernel_takes_the_time_that_its_binary_gives(output_of):
    body = r"""
        const char text[] = "\357\273\277short vector 5\r\n\r\nlong CUBE 30000000\r\n"
                            "endless mixed 3600000000000";
        aclrtBinHandle binary; aclrtFuncHandle kernel; aclrtEvent start, end; float ms;
        aclrtEventRecordedStatus status;
        OK(aclrtBinaryLoadFromData(text, sizeof text, NULL, &binary))
        OK(aclrtBinaryGetFunction(binary, "short", &kernel))
        OK(aclrtBinaryGetFunction(binary, "long", &kernel))
        OK(aclrtCreateEvent(&start)) OK(aclrtCreateEvent(&end))
        OK(aclrtRecordEvent(start, NULL))
        OK(aclrtLaunchKernel(kernel, 48, NULL, 0, NULL))
        OK(aclrtRecordEvent(end, NULL))
        OK(aclrtSynchronizeEvent(end))
        OK(aclrtEventElapsedTime(&ms, start, end))
        SHOW(ms >= 30);
        OK(aclrtBinaryGetFunction(binary, "endless", &kernel))
        OK(aclrtLaunchKernel(kernel, 1, NULL, 0, NULL))
        OK(aclrtRecordEvent(end, NULL))
        OK(aclrtQueryEventStatus(end, &status))
        SHOW(status);
        SHOW(aclrtSynchronizeStreamWithTimeout(NULL, 1));
        OK(aclrtDestroyEvent(start)) OK(aclrtDestroyEvent(end)) OK(aclrtBinaryUnLoad(binary))
    """
    assert output_of(body) == [1, 0, 507046]


def test_mistakes_get_the_runtimes_codes(output_of):
    body = """
        aclrtStream stream; aclrtContext context; aclrtBinHandle binary; void *memory; char byte = 0;
        SHOW(aclInit(NULL));
        SHOW(aclrtSetDevice(8));
        SHOW(aclrtFree(&byte));
        SHOW(aclrtMemset(&byte, 1, 0, 2));
        OK(aclrtMalloc(&memory, (size_t)60 << 30, ACL_MEM_MALLOC_HUGE_FIRST))
        SHOW(aclrtMalloc(&memory, (size_t)5 << 30, ACL_MEM_MALLOC_HUGE_FIRST));
        SHOW(aclrtBinaryLoadFromData("name vector soon", 16, NULL, &binary));
        OK(aclrtCreateStream(&stream))
        OK(aclrtCreateContext(&context, 1))
        SHOW(aclrtSynchronizeStream(stream));
        OK(aclrtDestroyContext(context))
        SHOW(aclrtCreateStream(&stream));
    """
    assert output_of(body) == [100002, 107001, 107000, 107000, 207001, 107000, 107003, 107002]

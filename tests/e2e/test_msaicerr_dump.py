"""msaicerr -d: exception dumps become .npy files."""

import os
import random
import resource
import shlex
import signal
import subprocess

import numpy as np
import pytest

from synthetic.dumps import Tensor, field, write_dump

NAME = "exception_info.2.1.20260101120000000"
NATIVE = {1: "f4", 2: "f2", 3: "i1", 4: "u1", 5: "i2", 6: "u2", 7: "i4", 8: "i8", 9: "u4", 10: "u8"}
NATIVE |= {11: "?", 12: "f8", 16: "c8", 17: "c16"}
QUANTISED = {14: "i1", 15: "u1", 18: "i1", 19: "i2", 20: "i4", 21: "u1", 22: "u2"}
FLOAT32, FLOAT16, BFLOAT16 = 1, 2, 27


@pytest.fixture
def msaicerr(build):
    def run(*words, status=0, **popen):
        command = [build / "bin/msaicerr", *words]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False, **popen)
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run


@pytest.fixture
def convert(msaicerr, tmp_path):
    """Returns the arrays by the ends of their names, such as "input.0", and all that was printed."""

    def run(tensors, *flags, status=0, **popen):
        result = msaicerr("-d", write_dump(tmp_path / NAME, tensors), *flags, status=status, **popen)
        return arrays_in(tmp_path), result.stdout + result.stderr

    return run


def arrays_in(directory):
    return {p.name[len(NAME) + 1 : -4]: np.load(p) for p in directory.iterdir() if p.name != NAME}


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def packed(codes, bits):
    planes = np.array(codes)[:, None] >> np.arange(bits) & 1
    return np.packbits(planes.ravel(), bitorder="little").tobytes()


def test_types_of_numpy_keep_their_bytes_and_shape(convert):
    types = NATIVE | QUANTISED
    expected = [(np.arange(24) - 3).astype(dtype).reshape(2, 3, 4) for dtype in types.values()]
    arrays, _ = convert([Tensor(a.tobytes(), number, a.shape) for number, a in zip(types, expected)])
    for index, array in enumerate(expected):
        assert_same(arrays[f"input.{index}"], array)


def test_every_bfloat16_and_half_has_its_value(convert):
    codes = np.arange(1 << 16, dtype="u2")
    arrays, said = convert([Tensor(codes.tobytes(), BFLOAT16), Tensor(codes.tobytes(), 32, (128, 256))])
    assert arrays["input.0"][0x3F80] == 1
    assert_same(arrays["input.0"], (codes.astype("u4") << 16).view("f4"))
    assert (arrays["input.1"].dtype, arrays["input.1"].shape) == ("c8", (128, 256))
    np.testing.assert_array_equal(arrays["input.1"].view("f4").ravel(), codes.view("f2"))
    assert "256 NaN or Inf" in said
    assert "2048 NaN or Inf" in said


def ladder(exponent_bits, mantissa_bits, least):
    """A format's values in order of their codes: equal steps, which double after the second binade."""
    steps = [least * 2 ** max((i >> mantissa_bits) - 1, 0) for i in range(1 << exponent_bits + mantissa_bits)]
    return [sum(steps[:i]) for i in range(len(steps))]


@pytest.mark.parametrize(
    ("number", "bits", "positive", "largest"),
    [
        (34, 8, [*ladder(5, 2, 2**-16)[:124], np.inf, np.nan, np.nan, np.nan], 57344),
        (35, 8, [*ladder(4, 3, 2**-9)[:127], np.nan], 448),
        (37, 6, ladder(3, 2, 0.0625), 28),
        (38, 6, ladder(2, 3, 0.125), 7.5),
        (39, 4, [0, 0.5, 1, 1.5, 2, 3, 4, 6], 6),
        (40, 4, [0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75], 1.75),
    ],
)
def test_every_small_float_has_its_value(convert, number, bits, positive, largest):
    array = convert([Tensor(packed(range(1 << bits), bits), number, (2, len(positive)))])[0]["input.0"]
    assert array.dtype == "f4"
    np.testing.assert_array_equal(array, [positive, np.negative(positive)])
    assert array[np.isfinite(array)].max() == largest


def test_scales_and_hifloat8(convert):
    arrays, _ = convert([Tensor(bytes(range(256)), 36), Tensor(bytes(range(256)), 33)])
    np.testing.assert_array_equal(arrays["input.0"], [*2.0 ** np.arange(-127, 128), np.nan])
    values = arrays["input.1"]
    known = {0: 0, 1: 2**-22, 7: 2**-16, 0x08: 1, 0x0F: 1.875, 0x10: 2, 0x18: 0.5, 0x20: 4, 0x38: 0.125}
    known |= {0x40: 16, 0x4F: 224, 0x50: 2**-4, 0x60: 256, 0x6E: 32768, 0x6F: np.inf, 0x7E: 2**-15}
    assert {code: values[code] for code in known} == known
    assert np.isnan(values[0x80])
    np.testing.assert_array_equal(values[0x81:], -values[1:0x80])
    assert len(set(values[:0x80])) == 0x80


@pytest.mark.parametrize(
    ("number", "bits", "dtype"), [(28, 4, "i1"), (29, 1, "u1"), (30, 2, "i1"), (31, 2, "u1")]
)
def test_packed_integers_of_any_count(convert, number, bits, dtype):
    generator, low = np.random.default_rng(number), -(1 << bits - 1) if dtype == "i1" else 0
    expected = [generator.integers(low, low + (1 << bits), n, dtype) for n in (1, 7, 65536, 131075)]
    arrays, _ = convert([Tensor(packed(a, bits), number, a.shape) for a in expected])
    for index, array in enumerate(expected):
        assert_same(arrays[f"input.{index}"], array)


def test_each_role_gets_its_own_bytes(convert):
    chance = random.Random(1)
    roles = ["input", "output", "buffer", "workspace"]
    sizes = [0, 1, 65535, 65536, 131072 - 128, 300001]
    data = {f"{role}.{i}": chance.randbytes(chance.choice(sizes)) for role in roles for i in range(5)}
    arrays, _ = convert([Tensor(content, role=name.split(".")[0]) for name, content in data.items()])
    assert {name: array.tobytes() for name, array in arrays.items()} == data
    assert arrays["workspace.0"].dtype == "i1"


@pytest.mark.parametrize("number", [0, 13, 23, 24, 25, 26, 41, 42, 999])
def test_what_has_no_known_meaning_stays_bytes(convert, number):
    arrays, said = convert([Tensor(b"abcdefgh", number, (2, 2))])
    assert_same(arrays["input.0"], np.frombuffer(b"abcdefgh", "u1"))
    assert "of shape (2, 2)" in said


@pytest.mark.parametrize("shape", [(3,), (-1, 4), (1 << 62, 4), (1,) * 40 + (4,), (0, 1 << 63)])
def test_a_shape_that_does_not_fit_loses_nothing(convert, shape):
    expected = np.arange(4, dtype="f4")
    arrays, said = convert([Tensor(expected.tobytes(), FLOAT32, shape), Tensor(b"12345", FLOAT32)])
    assert_same(arrays["input.0"], expected)
    assert arrays["input.1"].tobytes() == b"12345"
    assert "input 0 is flat" in said
    assert "no whole number of float32" in said


def test_an_empty_tensor_keeps_its_shape(convert):
    assert convert([Tensor(b"", FLOAT16, (0, 8))])[0]["input.0"].shape == (0, 8)


@pytest.mark.parametrize("spelling", ["bfloat16", "BF16", "DT_BF16", "torch.bfloat16"])
def test_dtype_types_only_what_has_no_type(convert, spelling):
    ones = b"\x80\x3f" * 4
    tensors = [Tensor(ones, shape=(2, 2)), Tensor(ones, 6), Tensor(ones, more=field(11, 7))]
    arrays, said = convert(tensors, "-dtype", spelling)
    assert_same(arrays["input.0"], np.ones((2, 2), "f4"))
    assert (arrays["input.1"].dtype, arrays["input.2"].dtype) == ("u2", "u1")
    assert "tiling data" in said


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("x.bin", ["-dtype", "bfloat16"]),
        ("x.undefined.bin", ["--dest_dtype=bfloat16"]),
        ("x.int8.BIN", ["-dtype=bfloat16"]),
        ("x.bfloat16.bin", []),
    ],
)
def test_a_bin_is_converted(msaicerr, tmp_path, name, flags):
    (tmp_path / name).write_bytes(b"\x80\x3f\x00\xc0")
    msaicerr("--data", name, *flags, cwd=tmp_path)
    assert_same(np.load(tmp_path / "x.bfloat16.npy"), np.array([1, -2], "f4"))


def test_a_dump_cut_anywhere_gives_its_whole_tensors_and_fails(msaicerr, tmp_path):
    data = {"input.0": b"abc", "input.1": b"defg", "output.0": b"hi"}
    whole = write_dump(tmp_path / NAME, [Tensor(d, role=n[:-2]) for n, d in data.items()]).read_bytes()
    for size in range(len(whole)):
        (tmp_path / NAME).write_bytes(whole[:size])
        result = msaicerr("-d", tmp_path / NAME, status=4)
        assert ("cut" if size else "empty") in result.stderr
        kept = {name: content for name, content in data.items() if content in whole[:size]}
        assert {name: array.tobytes() for name, array in arrays_in(tmp_path).items()} == kept
    assert "output 0 is not converted" in result.stderr


def test_sizes_that_wrap_around_are_a_cut(convert):
    arrays, _ = convert([Tensor(b"ab"), Tensor(b"", size=(1 << 64) - 1), Tensor(b"cd")], status=4)
    assert list(arrays) == ["input.0"]


def test_a_header_past_the_limit_is_refused(convert):
    assert "the limit is 4 MiB" in convert([Tensor(b"ab", more=field(4, bytes(4 << 20)))], status=4)[1]


def test_a_damaged_header_gives_loadable_files_or_a_refusal(build, tmp_path):
    chance = random.Random(2)
    tensors = [Tensor(bytes(24), number, (2, 3)) for number in (1, 27, 28, 37)]
    whole = write_dump(tmp_path / NAME, tensors).read_bytes()
    for _ in range(100):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole) - 96)] = chance.randrange(256)
        (tmp_path / NAME).write_bytes(damaged)
        result = subprocess.run(
            [build / "bin/msaicerr", "-d", tmp_path / NAME], capture_output=True, check=False
        )
        assert result.returncode in (0, 4), result.stderr
        assert result.stderr if result.returncode else arrays_in(tmp_path)


def test_a_failed_write_leaves_no_partial_file(convert):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    arrays, said = convert([Tensor(bytes(1 << 20)), Tensor(b"ab")], status=4, preexec_fn=limit)
    assert list(arrays) == ["input.1"]
    assert "input 0 is not converted: File too large" in said


def test_any_name_and_a_second_run(msaicerr, tmp_path):
    dumps = [write_dump(tmp_path / f"{'算子' * 41} {task}.17", [Tensor(bytes([task]))]) for task in (1, 2)]
    before = [dump.read_bytes() for dump in dumps]
    for dump in dumps * 2:
        msaicerr("-d", dump, "-out", tmp_path / "新 的/out")
    files = sorted((tmp_path / "新 的/out").iterdir())
    assert [np.load(file).tolist() for file in files] == [[1], [2]]
    assert all(file.name.endswith(".17.input.0.npy") and file.name.isprintable() for file in files)
    assert [dump.read_bytes() for dump in dumps] == before


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("", 1, "give one of"),
        ("-d dump -e", 1, "only one"),
        ("-d dump more", 1, "more belongs to no option"),
        ("-d dump -dev 0", 1, "-dev goes with"),
        ("-e -out x", 1, "-out goes with"),
        ("-e -dev x", 1, "whole number"),
        ("-p . -dtype int8", 1, "-dtype goes with"),
        ("-d odd.bin", 1, "name that with -dtype"),
        ("-d odd.bin -dtype string", 1, "the choices are float32"),
        ("-d odd.bin -dtype int16", 4, "no whole number of int16"),
        ("-d missing", 4, "No such file"),
        ("-d .", 4, "directory"),
        ("-d fifo", 4, "no regular file"),
        ("-d a.npy", 4, "numpy.load"),
        ("-d text", 4, "does not start as an exception dump"),
        ("-d dump -out text", 4, "cannot write to text"),
    ],
)
def test_refusals_name_the_cause(msaicerr, tmp_path, words, status, cause):
    write_dump(tmp_path / "dump", [Tensor(b"ab")])
    (tmp_path / "odd.bin").write_bytes(b"abc")
    (tmp_path / "text").write_text("[ERROR] RUNTIME(1,python)")
    np.save(tmp_path / "a.npy", [1])
    os.mkfifo(tmp_path / "fifo")
    assert cause in msaicerr(*words.split(), status=status, cwd=tmp_path).stderr
    assert len(list(tmp_path.iterdir())) == 5


def test_help_and_version(msaicerr):
    assert "-dtype, --dest_dtype" in msaicerr("-h").stdout
    assert msaicerr("--version").stdout.startswith("msaicerr")


def test_the_real_dump(msaicerr, shared, tmp_path):
    (dump,) = (shared / "faults/dump").iterdir()
    msaicerr("-d", dump, "-out", tmp_path)
    assert np.load(tmp_path / f"{dump.name}.input.0.npy").tobytes() == dump.read_bytes()[-32:]


def test_the_vendor_gets_the_same_arrays(convert, tmp_path, tmp_path_factory):
    vendor = shlex.split(os.environ.get("VENDOR_MSAICERR", ""))
    if not vendor:
        pytest.skip("no vendor's msaicerr: set VENDOR_MSAICERR")
    tensors = [Tensor(b"work", role="workspace")]
    for role in ("input", "output"):
        tensors += [Tensor(np.arange(6).astype(t).tobytes(), n, (2, 3), role) for n, t in NATIVE.items()]
    ours, theirs = convert(tensors)[0], tmp_path_factory.mktemp("vendor")
    subprocess.run([*vendor, "-d", tmp_path / NAME, "-out", theirs], cwd=theirs, check=True)
    assert len(ours) == len(tensors)
    for name, array in ours.items():
        assert_same(array, np.load(next(theirs.glob(f"*.{name}.*.npy"))))

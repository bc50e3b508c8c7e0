"""asys info and health, and the four files that a bundle has about its machine."""

import pytest

from asys_runs import asys, rows
from compiling import cc

# Two devices, numbered as in a container. The second takes its process down after telling its health.
FAILING_DRIVER = """
#include <signal.h>
int dsmi_get_device_count(int *count) { *count = 2; return 0; }
int dsmi_list_device(int *ids, int count) { ids[0] = 4; ids[1] = 6; return 0; }
int dsmi_get_device_health(int id, unsigned *health) { *health = id == 6 ? 3 : 0; return 0; }
int dsmi_get_device_errorcode(int id, int *count, unsigned *codes) {
    if (id == 6)
        raise(SIGKILL);
    for (*count = 0; *count < 7; ++*count)
        codes[*count] = 0xA0 + *count;
    return 0;
}
int dsmi_get_memory_info(int id, unsigned *state) { state[0] = 8192; state[3] = 25; return 0; }
"""


@pytest.fixture(scope="module")
def failing_driver(tmp_path_factory):
    directory = tmp_path_factory.mktemp("driver")
    cc("-shared", "-fPIC", "-xc", "-", "-o", directory / "libdrvdsmi_host.so", text=FAILING_DRIVER)
    return {"LD_LIBRARY_PATH": str(directory)}


@pytest.fixture
def no_driver(build, tmp_path):
    if asys(build, tmp_path, "health", LD_LIBRARY_PATH="").returncode == 0:
        pytest.skip("this machine has a driver")
    return {"LD_LIBRARY_PATH": ""}


@pytest.mark.parametrize(
    ("chip", "name", "memory", "lacking", "total"),
    [
        ("a2", "Ascend 910B3 V1", "HBM", "DDR", "65536"),
        ("950", "Ascend 950PR_9579 V1", "HBM", "DDR", "131072"),
        ("310p", "Ascend 310P3 V1", "DDR", "HBM", "24576"),
    ],
)
def test_status_in_the_vendors_units(build, tmp_path, chip, name, memory, lacking, total):
    status = rows(asys(build, tmp_path, "info", "-r=status", "-d=1", status=0, CAIRN_SIM_CHIP=chip).stdout)
    expected = {
        "Device ID: 1": "INFORMATION",
        "Chip Name": name,
        "Power (W)": "92.5",
        "Temperature (C)": "41",
        "health": "Healthy",
        "AI Core Voltage (MV)": "850",
        f"{memory} Total (MB)": total,
        f"{memory} Frequency (MHZ)": "1600",
    }
    assert expected.items() <= status.items()
    assert not [label for label in status if label.startswith(lacking)]


def test_hardware_counts_all_devices(build, tmp_path):
    hardware = rows(asys(build, tmp_path, "info", "-r", "hardware", status=0).stdout)
    assert hardware["NPU Count"] == "8"
    assert hardware["AI Core Count"] == "160 (20 * 8)"
    assert hardware["AI Vector Count"] == "320 (40 * 8)"
    assert int(hardware["Cpu Logical Count"]) > 0


@pytest.mark.parametrize("packages", ["share/info", "."])
def test_software_lists_the_packages_of_either_layout(build, tmp_path, packages):
    for name, text in (("runtime", b"Version=9.1.0\n"), ("hccl", b'\xef\xbb\xbfVersion="9.0.T3"\r\nx=1\r\n')):
        (tmp_path / "cann" / packages / name).mkdir(parents=True)
        (tmp_path / "cann" / packages / name / "version.info").write_bytes(text)
    process = asys(build, tmp_path, "info", "-r", "software", status=0, ASCEND_HOME_PATH=tmp_path / "cann")
    assert {"runtime": "9.1.0", "hccl": "9.0.T3"}.items() <= rows(process.stdout).items()


def test_the_group_is_as_healthy_as_its_worst_device(build, tmp_path):
    group = rows(asys(build, tmp_path, "health", status=0, CAIRN_SIM_HEALTH="3:2").stdout)
    assert group.pop("Group of 8 Device") == "Overall Health: Alarm"
    assert group == {f"Device ID: {i}": "Alarm" if i == 3 else "Healthy" for i in range(8)}
    one = rows(asys(build, tmp_path, "health", "-d", "3", status=0, CAIRN_SIM_HEALTH="3:2").stdout)
    assert one["0x80e01801"] == "simulated multi-bit ECC error"


def test_a_device_that_fails_does_not_hide_the_others(build, tmp_path, failing_driver):
    process = asys(build, tmp_path, "health", status=1, **failing_driver)
    assert {"Device ID: 4": "Healthy", "Device ID: 6": "Critical"}.items() <= rows(process.stdout).items()
    assert "device 6" in process.stderr
    assert "device 4" not in process.stderr


def test_every_error_code_is_listed(build, tmp_path, failing_driver):
    codes = rows(asys(build, tmp_path, "health", "-d=4", status=0, **failing_driver).stdout)
    assert [code for code in codes if code.startswith("0x")] == [hex(0xA0 + i) for i in range(7)]


def test_status_of_the_first_device_with_memory_in_mib(build, tmp_path, failing_driver):
    status = rows(asys(build, tmp_path, "info", "-r=status", status=0, **failing_driver).stdout)
    assert "Device ID: 4" in status
    assert (status["DDR Total (MB)"], status["DDR Used (MB)"]) == ("8192", "2048.0")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("health -d 9", 1, "no such device; the driver lists 0, 1,"),
        ("health -d x", 2, "whole number from 0 to 63"),
        ("health 3", 2, "3 is no option"),
        ("info", 2, "-r hardware"),
        ("info -r power", 2, "hardware|software|status"),
    ],
)
def test_refusals(build, tmp_path, words, status, message):
    process = asys(build, tmp_path, *words.split(), status=status)
    assert message in process.stderr
    assert process.stdout == ""


def test_without_a_driver_nothing_is_called_healthy(build, tmp_path, no_driver):
    process = asys(build, tmp_path, "health", status=1, **no_driver)
    assert process.stdout == ""
    assert "libdrvdsmi_host.so" in process.stderr
    assert "Kernel" in rows(asys(build, tmp_path, "info", "-r=software", status=0, **no_driver).stdout)


def collect(build, directory, **environment):
    asys(build, directory, "collect", **environment)
    (bundle,) = directory.glob("asys_output_*")
    return {path.name: path.read_text() for path in bundle.glob("*.txt")}


def test_a_bundle_has_only_allowed_variables(build, tmp_path):
    secrets = {"HF_TOKEN": "s3cret", "ASCEND_API_KEY": "s3cret", "HCCL_IF_IP": "s3cret"}
    long = "/数据" * 40
    files = collect(build, tmp_path, ASCEND_LAUNCH_BLOCKING="1\x1b[2J", ASCEND_CACHE_PATH=long, **secrets)
    software = files["software_info.txt"]
    assert "s3cret" not in "".join(files.values())
    assert not [name for name in secrets if name in software]
    assert rows(software)["ASCEND_LAUNCH_BLOCKING"] == "1?[2J"
    assert rows(software)["ASCEND_CACHE_PATH"] == long
    assert files["status_info.txt"].count("Chip Name") == 8
    assert files["health_result.txt"].count("Overall Health: Healthy") == 8
    assert rows(files["hardware_info.txt"])["NPU Count"] == "8"


def test_a_bundle_says_why_it_has_no_health(build, tmp_path, no_driver):
    assert "no driver" in collect(build, tmp_path, **no_driver)["health_result.txt"]

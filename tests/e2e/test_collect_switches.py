"""Each switch, from the command line to what the modules and the driver are told.

The driver here is a stand-in that lists every channel and prints how each is started. The expected bytes
follow ai_drv_prof_api.h of hicann/runtime.
"""

import json
import random
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from compiling import cc
from profiled import captures, ledger, msprof, raw

SOURCES = Path(__file__).resolve().parents[2] / "src"
PLATFORMS = {"310": 0, "910": 1, "310p": 4, "a2": 5, "310b": 7, "950": 15}
USUAL = 0xC0000000A4000847
TASK_TIME, METRICS = 0x4000802, 0x20000004
UNTIMED = USUAL & ~TASK_TIME & ~METRICS
SCHEDULER, PERIPHERAL = 0, 1

DRIVER = r"""
#include "format/agent_abi.h"
#include "format/driver_abi.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int setting(const char *name) { return getenv(name) ? atoi(getenv(name)) : 0; }
int drvGetDevNum(uint32_t *count) { *count = 2; return 0; }
int halGetDeviceInfo(uint32_t device, int32_t module, int32_t info, int64_t *value) {
    *value = info == INFO_VERSION ? setting("PLATFORM") << 8 : module == DRIVER_VECTOR ? 8 : 4;
    return 0;
}
int prof_drv_get_channels(unsigned device, struct channel_list *list) {
    for (unsigned id = 1; id < CHANNEL_LIMIT; id++)
        if (id != setting("UNLISTED")) list->entries[list->count++].id = id;
    return 0;
}
int prof_drv_start(unsigned device, unsigned channel, struct channel_start *start) {
    printf("start %u %u %u %u x", device, channel, start->owner, start->period_ms);
    for (unsigned i = 0; i < start->config_size; i++) printf("%02x", ((unsigned char *)start->config)[i]);
    return puts("") < 0;
}
int prof_stop(unsigned device, unsigned channel) { return printf("stop %u %u\n", device, channel) < 0; }
/* Three packets of the agent's, in pieces that end inside them. */
int prof_channel_read(unsigned device, unsigned channel, char *buffer, unsigned size) {
    static const struct agent_packet packets[] = {
        {AGENT_PACKET_MAGIC, .data_size = 2, .data = "ab", .file = "data/7-Memory.data.null"},
        {AGENT_PACKET_MAGIC, .data_size = 2000, .file = "data/7-Memory.data"},
        {AGENT_PACKET_MAGIC, .data_size = 1, .data = "c", .file = "../7-Memory.data"}};
    static unsigned sent;
    if (channel != CHANNEL_DEVICE_FILES || !setting("PACKETS") || sent == sizeof packets) return 0;
    memcpy(buffer, (const char *)packets + sent, sizeof packets / 4);
    sent += sizeof packets / 4;
    return sizeof packets / 4;
}
uint32_t TsdCapabilityGet(uint32_t device, int32_t what, uint64_t answer) {
    *(bool *)answer = what == 5 && !setting("NO_AGENT");
    return 0;
}
uint32_t TsdProcessOpen(uint32_t device, struct tsd_launch *launch) {
    for (unsigned i = 0; i < launch->argument_count; i++) printf("agent %s\n", launch->arguments[i].text);
    return !(*launch->pid = 77);
}
uint32_t ProcessCloseSubProcList(uint32_t device, const struct tsd_process *list, uint32_t count) {
    return printf("agent closed:%d\n", list->pid) < 0;
}
"""

APPLICATION = r"""
#include "format/profiler_abi.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static int32_t module(uint32_t what, void *data, uint32_t size) {
    struct profiler_command *command = data;
    if (command->type == COMMAND_START)
        printf("mask %" PRIx64 " %" PRIx64 " %s\n",
               command->switches, command->switches_high, command->settings);
    return 0;
}
int main(void) {
    MsprofRegisterCallback(MODULE_RUNTIME, module);
    MsprofNotifySetDevice(0, 0, true);
    usleep(getenv("SLEEP_MS") ? 1000 * atoi(getenv("SLEEP_MS")) : 0);
    puts("done");
    return MsprofFinalize();
}
"""


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def events(room, *values):
    return struct.pack(f"<I{room}H", len(values), *values, *[0] * (room - len(values)))


@dataclass
class Told:
    process: subprocess.CompletedProcess
    output: Path

    def lines(self, kind):
        return [line.split()[1:] for line in self.process.stdout.splitlines() if line.startswith(kind + " ")]

    @property
    def mask(self):
        return int(self.lines("mask")[0][0], 16)

    def channels(self, device=0):
        return {
            int(channel): (int(owner), int(period), bytes.fromhex(config[1:]))
            for on, channel, owner, period, config in self.lines("start")
            if int(on) == device
        }

    @property
    def agent(self):
        return {line[0] for line in self.lines("agent")}

    @property
    def capture(self):
        [capture] = captures(self.output)
        return capture

    @property
    def sample(self):
        return json.loads((self.capture / "device_0/sample.json").read_text())


@pytest.fixture(scope="module")
def machine(build, tmp_path_factory):
    place = tmp_path_factory.mktemp("machine")

    def compile_to(name, source, *flags):
        cc(f"-I{SOURCES}", "-xc", "-", "-o", place / name, *flags, text=source)

    compile_to("libascend_hal.so", DRIVER, "-shared", "-fPIC")
    (place / "libtsdclient.so").symlink_to("libascend_hal.so")
    compile_to(
        "app", APPLICATION, f"-L{build}/lib/cairn/collect", "-lcairn_collector", "-Wl,--allow-shlib-undefined"
    )
    return place


@pytest.fixture
def tell(build, sanitized, machine, tmp_path):
    if sanitized:
        pytest.skip("the stand-ins are built without sanitizers")

    def run(chip, flags="", application=True, status=0, **variables):
        output = tmp_path / str(len(list(tmp_path.iterdir())))
        variables |= {"LD_LIBRARY_PATH": str(machine), "PLATFORM": str(PLATFORMS[chip])}
        program = [machine / "app"] if application else []
        process = msprof(build, f"--output={output}", "--no-db", *flags.split(), *program, env=variables)
        assert process.returncode == status, process.stdout + process.stderr
        return Told(process, output)

    return run


@pytest.mark.parametrize(
    ("chip", "channels", "high"),
    [
        ("310", {43, 44, 85}, 0),
        ("910", {43, 44, 45, 48, 85}, 0),
        ("310p", {43, 44, 45, 48, 85, 132, 143, 144}, 1 << 48),
        ("a2", {44, 50, 53, 132, 143, 144}, 1 << 48),
        ("310b", {44, 50, 53, 132}, 0),
        ("950", {44, 50, 52, 53, 132, 143, 144, 147, 149}, 1 << 48),
    ],
)
def test_defaults(tell, chip, channels, high):
    told = tell(chip)
    assert (told.mask, int(told.lines("mask")[0][1], 16), set(told.channels())) == (USUAL, high, channels)
    assert {int(channel) for _, channel in told.lines("stop")} == channels
    assert json.loads(" ".join(told.lines("mask")[0][2:]))["taskTime"] == "on"


@pytest.mark.parametrize(
    ("flags", "mask", "key", "value"),
    [
        ("--ascendcl=off", USUAL & ~1, "acl", "off"),
        ("--runtime-api=on", USUAL | 0x100, "runtimeApi", "on"),
        ("--hccl=on", USUAL | 0x20, "hcclTrace", "on"),
        ("--aicpu=ON", USUAL | 0x8, "aicpuTrace", "on"),
        ("--l2 on", USUAL | 0x10, "l2CacheTaskProfiling", "on"),
        ("--msproftx=on", USUAL | 0x80, "msproftx", "on"),
        ("--task-memory=on", USUAL | 0x1000, "taskMemory", "on"),
        ("--ge-api=l0", USUAL | 0x200, "geApi", "l0"),
        ("--ge-api=l1", USUAL | 0x1000200, "geApi", "l1"),
        ("--task-time=l0", USUAL & ~2, "prof_level", "level0"),
        ("--task-time=l1", USUAL, "prof_level", "level1"),
        ("--task-time=l2", USUAL | 0x2000, "prof_level", "level2"),
        ("--task-time=l3", USUAL | 0xA000, "prof_level", "level3"),
        ("--task-time=off", UNTIMED | 0x1000000, "taskTime", "off"),
        ("--task-time=off --model-execution=off", UNTIMED, "stars_acsq_task", "off"),
        ("--task-time=off --model-execution=off --hccl=on", USUAL & ~METRICS | 0x20, "hcclTrace", "on"),
        ("--ai-core=off", USUAL & ~METRICS, "ai_core_profiling", "off"),
        ("--instr-profiling=on", USUAL | 0x800000, "instrProfiling", "on"),
        ("--sys-lp=off", USUAL, "sysLp", "off"),
    ],
)
def test_a_switch_reaches_the_modules_and_sample_json(tell, flags, mask, key, value):
    told = tell("a2", flags)
    assert (hex(told.mask), told.sample[key]) == (hex(mask), value)


BANDWIDTH = (0xFFFFFFFF, 2, 0, 1)
L2_OF_A2 = (0xF6, 0xFB, 0xFC, 0xBF, 0x90, 0x91, 0x9C, 0x9D)
CONFLICTS = (0x64, 0x65, 0x66)


def cores(kind, period, masks, room, *registers):
    return words(3) + b"".join(words(kind, period, mask) + events(room, *registers) for mask in masks)


def plain(period, *channels):
    return dict.fromkeys(channels, (PERIPHERAL, period, b""))


# The channels that differ from the chip's defaults. None stands for one that is not opened.
@pytest.mark.parametrize(
    ("chip", "flags", "changed"),
    [
        ("a2", "--ai-core=off", {53: None, 132: None}),
        ("310", "--task-time=off --ai-core=on", {44: (SCHEDULER, 20, words(20, 0, 0, 0, 0, 0, 1, 0, 1))}),
        (
            "310b",
            "--task-time=off --ai-core=on",
            {44: (SCHEDULER, 20, words(20, 0, 0, 0, 0, 0, 1, 0, 1)), 50: None},
        ),
        ("310p", "--task-time=l0", {143: None, 144: None}),
        ("950", "--task-time=l0", {147: None, 149: None}),
        ("910", "--aicpu=on", plain(10, 143, 144)),
        ("910", "--l2=on", {47: (SCHEDULER, 0, words(8, 0x5B, 0x59, 0x5C, 0x7D, 0x7E, 0x71, 0x79, 0x7C))}),
        (
            "a2",
            "--l2=on",
            {
                134: (
                    SCHEDULER,
                    0,
                    words(52 << 16, 20 << 16 | 1)
                    + events(8, *L2_OF_A2)
                    + words(20 << 16 | 2)
                    + events(8, 2, 0x8A, 0x8B, 0x8C, 0x8D),
                )
            },
        ),
        (
            "a2",
            "--aic-metrics=resourceconflictratio",
            {53: (SCHEDULER, 0, cores(9, 0, (0, 0), 8, *CONFLICTS) + bytes(4))},
        ),
        (
            "a2",
            "--aic-metrics=Custom:0x500,10",
            {53: (SCHEDULER, 0, cores(9, 0, (0, 0), 8, 0x500, 10) + bytes(4))},
        ),
        (
            "a2",
            "--aic-mode=sample-based --aic-freq=20 --aic-metrics=Custom:1",
            {53: None, 132: None, 54: (SCHEDULER, 0, cores(10, 50, (0xF, 0xFF), 8, 1) + bytes(4))},
        ),
        (
            "910",
            "--aic-mode=sample-based --aic-metrics=Custom:0x6E",
            {
                channel: (SCHEDULER, 10, words(1, 26214, 10, mask, 1, 0x6E) + bytes(32))
                for channel, mask in ((43, 0xF), (85, 0xFF))
            },
        ),
        (
            "a2",
            "--task-block=all --aic-metrics=Custom:1",
            {
                50: (SCHEDULER, 0, words(1, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0)),
                53: (SCHEDULER, 0, cores(13, 0, (0, 0), 8, 1) + bytes(4)),
            },
        ),
        (
            "950",
            "--task-block=on --aic-metrics=Custom:1,2,3,4,5,6,7,8,9,10",
            {
                50: (SCHEDULER, 0, words(1, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1)),
                53: (SCHEDULER, 0, cores(13, 0, (0, 0), 10, *range(1, 11)) + bytes(12)),
            },
        ),
        (
            "910",
            "--sys-hardware-mem=on --sys-hardware-mem-freq=10 --llc-profiling=write",
            {
                channel: (PERIPHERAL, 100, words(100, *rest))
                for channel, rest in {
                    1: BANDWIDTH,
                    7: BANDWIDTH,
                    8: (2,),
                    130: (0, 0, 0),
                    131: (0, 1, 0),
                    142: (0, 0, 0),
                }.items()
            },
        ),
        (
            "950",
            "--sys-hardware-mem=on --sys-hardware-mem-freq=10000 --sys-lp=off",
            {
                channel: (PERIPHERAL, 10, words(10, *rest))
                for channel, rest in {
                    1: BANDWIDTH,
                    8: (1,),
                    130: (0, 0, 0),
                    131: (0, 1, 0),
                    142: (0, 0, 0),
                }.items()
            }
            | {52: (PERIPHERAL, 0, words(1, 20, 1, 100, *[0] * 10, 100) + bytes(24))},
        ),
        ("950", "--sys-lp=off", {52: None}),
        ("950", "--sys-lp-freq=10", {52: (PERIPHERAL, 0, words(*[0] * 8, 1, 100000) + bytes(44))}),
        ("a2", "--sys-io-profiling=on", plain(10, 4, 129)),
        ("310", "--sys-io-profiling=on --sys-io-sampling-freq=4", plain(250, 4)),
        ("950", "--sys-io-profiling=on", plain(10, 4, 129, 146)),
        ("910", "--sys-interconnection-profiling=on", plain(20, 3, 9)),
        (
            "a2",
            "--sys-interconnection-profiling=on --sys-interconnection-freq=5",
            plain(200, 3, 9) | {52: (PERIPHERAL, 0, words(0, 0, 0, 0, 1, 200, 1, 200) + bytes(24))},
        ),
        ("310", "--dvpp-profiling=on", plain(20, 6)),
        ("310p", "--dvpp-profiling=on --dvpp-freq=100", plain(10, *range(135, 142))),
        ("a2", "--sys-profiling=on", plain(40, 145)),
        (
            "a2",
            "--sys-cpu-profiling=on --sys-cpu-freq=10",
            plain(40, 145) | {10: (SCHEDULER, 100, words(100, 2, 0x8, 0x11))},
        ),
        (
            "a2",
            "--instr-profiling=on --instr-profiling-freq=300",
            dict.fromkeys([*range(11, 43), *range(55, 85), *range(86, 99)], (SCHEDULER, 0, words(300, 0))),
        ),
        (
            "950",
            "--instr-profiling=on",
            {11 + i: (SCHEDULER, 0, words(16, 0, i % 3, (0, 2, 3)[i // 3])) for i in range(9)},
        ),
    ],
)
def test_a_switch_reaches_the_driver(tell, chip, flags, changed):
    expected = {channel: how for channel, how in (tell(chip).channels() | changed).items() if how}
    assert tell(chip, flags).channels() == expected


def test_l2_falls_back_to_its_older_channel(tell):
    assert tell("a2", "--l2=on", UNLISTED="134").channels()[47] == (SCHEDULER, 0, words(8, *L2_OF_A2))


def test_a_missing_channel_is_noted_only_if_nothing_else_meets_the_switch(tell):
    assert ledger(tell("910", "--sys-io-profiling=on", UNLISTED="4").capture)["notes"] == []
    [note] = ledger(tell("310", "--sys-io-profiling=on", UNLISTED="4").capture)["notes"]
    assert "no network samples" in note


def test_the_agent_is_told_what_to_sample_and_is_closed(tell):
    told = tell(
        "a2", "--sys-profiling=on --sys-sampling-freq=2 --sys-pid-profiling=on --sys-pid-sampling-freq=5"
    )
    assert {
        "sys_profiling:on",
        "sys_sampling_interval:500",
        "pid_sampling_interval:200",
        "closed:77",
    } <= told.agent
    assert "cpu_profiling:on" not in told.agent
    assert {"cpu_profiling:on", "cpu_sampling_interval:20"} <= tell("a2", "--sys-cpu-profiling=on").agent
    assert "no sampling agent" in ledger(tell("a2", "--sys-profiling=on", NO_AGENT="1").capture)["notes"][0]


def test_the_agents_packets_become_files_and_a_damaged_one_is_counted(tell):
    # The export fails, since "abc" is no sample.
    capture = tell("a2", "--sys-pid-profiling=on", status=1, PACKETS="1").capture
    assert raw(capture, "7-Memory.data.0") == b"abc"
    assert [drop["records"] for drop in ledger(capture)["dropped"]] == [1]


def test_other_devices_are_sampled_beside_the_applications_until_the_period_ends(tell):
    told = tell("910", "--sys-devices=1 --sys-period=1 --sys-io-profiling=on", SLEEP_MS="1600")
    assert set(told.channels(1)) == {4, 129}
    during, after = told.process.stdout.split("done\n")
    assert all(f"stop {device} 4\n" in during for device in (0, 1))
    assert "stop 0 45\n" in after


def test_without_an_application_cores_are_sampled_and_no_task_is_logged(tell):
    told = tell("a2", "--sys-devices=all --sys-period=1 --sys-hardware-mem=on", application=False)
    assert set(told.channels(0)) == set(told.channels(1)) == {1, 8, 52, 54, 131, 132, 142}
    assert (told.sample["ai_core_profiling_mode"], told.sample["taskTime"]) == ("sample-based", "off")
    assert "task_time" not in told.process.stdout


def test_any_custom_registers_survive_the_way_to_the_application(tell):
    chance = random.Random(3)
    for _ in range(8):
        registers = chance.sample(range(1, 0x10000), chance.randint(1, 8))
        text = ",".join(chance.choice(["{}", "0x{:x}", "0X{:04X}"]).format(each) for each in registers)
        told = tell("a2", f"--aic-metrics=custom:{text}")
        assert told.channels()[53][2] == cores(9, 0, (0, 0), 8, *registers) + bytes(4)
        assert told.sample["aiv_profiling_events"] == ",".join(map(hex, registers))


@pytest.mark.parametrize(
    ("chip", "flags", "named"),
    [
        ("a2", "--task-time=l9", "off|on|l0|l1|l2|l3"),
        ("910", "--task-time=l3", "off|on|l0|l1|l2\n"),
        ("a2", "--hccl=yes", "off|on"),
        ("310", "--l2=on", "not available on 310"),
        ("910", "--task-block=all", "not available on 910"),
        ("a2", "--task-block=on", "off|all"),
        ("a2", "--task-block=all --task-time=off", "needs --task-time=on"),
        ("a2", "--ai-core=off --aic-mode=task-based", "needs --ai-core=on"),
        ("a2", "--ai-core=off --aic-freq=10", "needs --ai-core=on"),
        ("a2", "--ai-core=off --aic-metrics=Memory", "needs --ai-core=on"),
        ("a2", "--aic-freq=101", "1 to 100"),
        ("a2", "--aic-freq=0", "1 to 100"),
        ("a2", "--aic-freq=4294967297", "1 to 100"),
        ("910", "--aic-metrics=L2Cache", "PipeUtilization|Memory|"),
        ("310b", "--aic-metrics=MemoryAccess", "PipelineExecuteUtilization"),
        ("910", "--aic-metrics=Custom:0x6F", "0x1 to 0x6E"),
        ("a2", "--aic-metrics=Custom:1,2,3,4,5,6,7,8,9", "up to 8"),
        ("a2", "--aic-metrics=Custom:0", "from 0x1"),
        ("a2", "--aic-metrics=Custom:", "from 0x1"),
        ("a2", "--aic-metrics=Custom:8,0x8", "twice"),
        ("a2", "--sys-hardware-mem-freq=10", "needs --sys-hardware-mem=on"),
        ("a2", "--sys-hardware-mem=on --sys-hardware-mem-freq=101", "1 to 100"),
        ("a2", "--llc-profiling=read", "needs --sys-hardware-mem=on"),
        ("a2", "--sys-profiling=on --sys-sampling-freq=11", "1 to 10 "),
        ("a2", "--dvpp-freq=10", "needs --dvpp-profiling=on"),
        ("310p", "--sys-io-profiling=on", "not available on 310P"),
        ("310b", "--sys-interconnection-profiling=on", "not available on 310B"),
        ("910", "--instr-profiling=on", "not available on 910"),
        ("950", "--instr-profiling=on --instr-profiling-freq=300", "not available on 950"),
        ("a2", "--sys-lp=on", "not available on A2"),
        ("a2", "--sys-lp-freq=5", "not available on A2"),
        ("a2", "--sys-devices=2", "0 to 1"),
        ("a2", "--sys-devices=0,,1", "parted by commas"),
        ("a2", "--host-sys=cpu,gpu", "cpu|mem|disk|network|osrt"),
        ("a2", "--host-sys-pid=1", "needs --host-sys"),
        ("a2", "--host-sys=cpu --host-sys-pid=2147483647", "no such process"),
        ("a2", "--host-sys-usage-freq=5", "needs --host-sys-usage"),
    ],
)
def test_a_refusal_comes_before_the_application(tell, chip, flags, named):
    told = tell(chip, flags, status=2)
    assert named in told.process.stderr
    assert (told.process.stdout, told.output.exists()) == ("", False)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--l2=on", "name an application"),
        ("--sys-devices=0", "--sys-period"),
        ("--sys-period=1", "--sys-devices"),
        ("--sys-period=1 --sys-hardware-mem=on", "--sys-devices"),
        ("--sys-period=1 --sys-devices=0 --task-time=on", "needs an application"),
        ("--sys-period=1 --sys-devices=0 --aic-mode=task-based", "sample-based"),
        ("--sys-period=1 --host-sys=cpu", "--host-sys-pid"),
        ("--export=on --l2=on", "collects nothing"),
    ],
)
def test_refusals_without_an_application(tell, flags, named):
    assert named in tell("a2", flags, application=False, status=2).process.stderr


def test_system_data_needs_an_output(build, tmp_path):
    process = msprof(build, "--sys-period=1", "--host-sys-usage=cpu", cwd=tmp_path)
    assert (process.returncode, "--output" in process.stderr) == (2, True)

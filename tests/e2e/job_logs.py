"""The logs of a job's processes, and `cairn explain` to read them."""

import json
import os
import subprocess
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

START = datetime(2026, 3, 1, 12)
WAIT = 1836


def run_explain(*words, **popen):
    command = [Path(os.environ["CAIRN_BUILD"]) / "bin/cairn", "explain", *words]
    return subprocess.run(command, capture_output=True, timeout=60, check=False, **popen)


def explained(*paths, **popen):
    result = run_explain("--json", *paths, **popen)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def faults_in(*paths, **popen):
    return explained(*paths, **popen)["faults"]


def notes_of(answer):
    return "\n".join(answer.get("notes", []))


def as_console(log):
    """Without times and pids."""
    return "".join(line.split("Report:")[1] for line in log.splitlines(keepends=True))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@dataclass
class Process:
    """Times are true seconds since START. The process's clock is `skew` seconds ahead."""

    pid: int = 4000
    card: int = 0
    skew: float = 0

    def time(self, at):
        return START + timedelta(seconds=at + self.skew)

    def line(self, level, module, at, text):
        stamp = self.time(at).strftime("%Y-%m-%d-%H:%M:%S.%f")
        return f"[{level}] {module}({self.pid},python3):{stamp[:-3]}.{stamp[-3:]} [a.cc:1]{self.pid} {text}\n"

    def error(self, at, text):
        return self.line("ERROR", "RUNTIME", at, "Report:" + text)

    @property
    def name(self):
        return f"plog-{self.pid}_{self.time(0):%Y%m%d%H%M%S}000.log"

    def joins(self, at, rank, ranks, server, group="group_name_0"):
        return self.line(
            "INFO",
            "HCCL",
            at - 1,
            f"[HCCL_TRACE]SetupAgent rankNum[{ranks}], rank[{rank}], rootInfo identifier[{group}], "
            f"server[{server}%eth0], logicDevId[0], phydevId[{self.card}], deviceIp[192.0.2.1]",
        ) + self.line(
            "INFO",
            "HCCL",
            at,
            f"hcclCommInitInfo:commId[{group}], rank[{rank}], totalRanks[{ranks}], serverId[{server}], "
            f"deviceType[2],logicDevId[0], identifier[{group}]",
        )

    def faults(self, at, kernel="Gather_1", task=7):
        return (
            self.error(
                at,
                f"The error from device(chipId:{self.card}, dieId:0), serial number is {task}, there is an "
                "aivec error exception, core id is 3, error code = 0x800000, dump info: pc start: 0x1000, "
                "current: 0x1100, vec error info: 0, mte error info: 0x3000040, ifu error info: 0, "
                "ccu error info: 0, cube error info: 0, biu error info: 0, aic error mask: 0, para base: 0.",
            )
            + self.error(at + 0.001, "Kernel task happen error, retCode=0x31, [vector core exception].")
            + self.error(
                at + 0.002,
                "Aicore kernel execute failed, device_id=0, stream_id=2, report_stream_id=2, "
                f"task_id={task}, flip_num=0, fault kernel_name={kernel}, fault kernel info ext=none.",
            )
        )

    def times_out(self, at):
        return self.error(
            at,
            f"The error from device(chipId:{self.card}, dieId:0), serial number is 17, hccl fftsplus task "
            "timeout occurred during task execution, stream_id:7, sq_id:7, task_id:9865, stuck notify num:3, "
            f"timeout:{WAIT}.",
        )

"""A machine on which tasks have left logs, traces, dumps and kernel files, for asys to gather."""

import json
import os
import subprocess
from datetime import datetime, timedelta

NOON = datetime(2025, 3, 4, 12)
KERNEL = "Scale_0123456789abcdef0123456789abcdef"


def stamp(time):
    return time.strftime("%Y%m%d%H%M%S000")


def later(**span):
    return NOON + timedelta(**span)


def line(pid, time, text, program="infer", level="ERROR", module="RUNTIME"):
    return f"[{level}] {module}({pid},{program}):{time:%Y-%m-%d-%H:%M:%S}.000.000 [a.cc:1]{pid} F:{text}\n"


def fault_lines(pid, time, program="infer", dump=None):
    text = line(
        pid,
        time,
        "The error from device(chipId:0, dieId:0), serial number is 1, there is an aivec error exception, "
        "core id is 3, error code = 0x800000, dump info: pc start: 0x1000, current: 0x1040, "
        "vec error info: 0, mte error info: 0x3000000, para base: 0x2000.",
        program,
    )
    text += line(
        pid,
        time,
        "Aicore kernel execute failed, device_id=0, stream_id=2, report_stream_id=2, task_id=7, flip_num=0, "
        f"fault kernel_name={KERNEL}_0, fault kernel info ext=none, program id=1, hash=1.",
        program,
    )
    said = f"[Dump][Exception] dump exception to file, file: {dump}"
    return text + (line(pid, time, said, program, module="IDEDD") if dump else "")


def write(path, content="x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def files_in(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


class Site:
    def __init__(self, build, root):
        self.asys, self.root = build / "bin/asys", root
        self.home, self.cwd, self.output = root / "home", root / "cwd", root / "out"
        self.logs = self.home / "ascend/log"
        self.cwd.mkdir()
        # This msnpureport stands before any real one.
        self.tool("echo 'only root may export'; exit 1")
        self.env = {"HOME": str(self.home), "PATH": f"{root}/bin:/usr/bin:/bin", "TZ": "CST-8"}
        self.env |= {name: os.environ[name] for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS")}
        self.said = ""

    def tool(self, script):
        write(self.root / "bin/msnpureport", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def log(self, pid, began, text=None, kind="debug"):
        text = text or line(pid, began, "all is well", level="INFO")
        return write(self.logs / kind / "plog" / f"plog-{pid}_{stamp(began)}.log", text)

    def fault(self, pid=100, time=NOON, **how):
        return self.log(pid, time, fault_lines(pid, time, **how))

    def dump(self, root, time=NOON, content="tensors"):
        return write(root / f"extra-info/data-dump/0/exception_info.2.7.{stamp(time)}", content)

    def kernel(self, directory):
        names = {"binFileName": KERNEL, "kernelName": KERNEL, "kernelList": [{"kernelName": f"{KERNEL}_0"}]}
        write(directory / f"{KERNEL}.json", json.dumps(names))
        write(directory / f"{KERNEL}.o", "\x7fELF")

    def start(self, command, *flags, **env):
        return subprocess.Popen(
            [self.asys, command, f"--output={self.output}", *flags],
            cwd=self.cwd,
            env=self.env | {name: str(value) for name, value in env.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, command, *flags, status=0, **env):
        """Returns the files of the new bundle, if it is a directory."""
        before = set(self.output.glob("asys_output_*"))
        process = self.start(command, *flags, **env)
        self.stdout, self.stderr = process.communicate(timeout=120)
        self.said = self.stdout + self.stderr
        assert process.returncode == status, self.said
        self.made = sorted(set(self.output.glob("asys_output_*")) - before)
        return files_in(self.made[0]) if self.made and self.made[0].is_dir() else {}

    def collect(self, *flags, **how):
        return self.run("collect", *flags, **how)


def names_under(files, folder):
    return {name.rsplit("/", 1)[1] for name in files if name.startswith(folder + "/")}

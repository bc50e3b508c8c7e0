"""Compiles a program against the simulator as a user would, and runs it with or without msprof."""

import os
import subprocess

from compiling import compile_on_simulator
from profiled import captures, msprof

PRELUDE = r"""
#include <acl/acl.h>
#include <acl/acl_prof.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define IS(call, code) do { long got = (long)(call); \
    if (got != (code)) exit(printf("%s gave %ld\n", #call, got) | 1); } while (0)
#define OK(call) IS(call, 0)
#define TEXT(text) text, strlen(text)
#define USUAL (ACL_PROF_ACL_API | ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS)

/* Runs a kernel of that name on the current device. */
void run(const char *name) {
    char text[64];
    aclrtBinHandle binary; aclrtFuncHandle kernel; aclrtStream stream;
    OK(aclrtBinaryLoadFromData(text, sprintf(text, "%s vector 2500", name), NULL, &binary));
    OK(aclrtBinaryGetFunction(binary, name, &kernel));
    OK(aclrtCreateStream(&stream));
    OK(aclrtLaunchKernel(kernel, 1, NULL, 0, stream));
    OK(aclrtSynchronizeStream(stream));
    OK(aclrtDestroyStream(stream));
    OK(aclrtBinaryUnLoad(binary));
}
aclprofConfig *on(uint32_t device, aclprofAicoreMetrics metrics, uint64_t types) {
    return aclprofCreateConfig(&device, 1, metrics, NULL, types);
}
void mark(const char *text) {
    void *stamp = aclprofCreateStamp();
    OK(aclprofSetStampTraceMessage(stamp, TEXT(text)) || aclprofMark(stamp));
    aclprofDestroyStamp(stamp);
}
void join(void) { int status; wait(&status); OK(status); }
"""


class Program:
    """The body of a main(), which runs in `directory`."""

    def __init__(self, build, sanitized, export, directory):
        self.build, self.sanitized, self.export, self.directory = build, sanitized, export, directory
        self.binary = directory / "bin/app"

    def compile(self, body):
        self.binary.parent.mkdir(exist_ok=True)
        source = self.binary.with_suffix(".c")
        source.write_text(f"{PRELUDE} int main(int argc, char **argv) {{ {body} }}", encoding="utf-8")
        compile_on_simulator(self.build, source, self.binary, "-lascendcl", "-lmsprofiler", "-ldl")
        return self

    def run(self, **env):
        env = os.environ | {"LD_LIBRARY_PATH": f"{self.build}/sim/lib64"} | env
        env["ASAN_OPTIONS"] += ":detect_leaks=0"  # The bodies keep their configs.
        process = subprocess.run(
            [self.binary],
            env=env,
            cwd=self.directory,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process

    def run_under_msprof(self, *flags, **env):
        env["ASAN_OPTIONS"] = os.environ["ASAN_OPTIONS"] + ":detect_leaks=0"
        process = msprof(
            self.build, "--simulate", "--output=prof", *flags, self.binary, cwd=self.directory, env=env
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process

    def exports(self, output="prof"):
        return [self.export(capture) for capture in captures(self.directory / output)]

    def kernels(self, output="prof"):
        """For each capture, its kernels' names."""
        return [[row["Op Name"] for row in export.csv("op_summary")] for export in self.exports(output)]

"""Communication in the reports, the timeline and the database, and --analyze."""

import json
import os
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from profiled import captures, msprof
from reports import Export, ns
from synthetic import A2, Capture
from synthetic.capture import US
from synthetic.communication import AIV_KERNEL, ON_CHIP, PCIE, Communicator, Step, copy, rdma, wait

MB = 1_000_000
MESH = [
    copy(10, 4 * MB, ON_CHIP, peer=0),
    wait(30),
    copy(100, 2 * MB, name="Reduce_Inline"),
    copy(40, 40 * MB, PCIE, peer=2, plane=1),
    wait(20),
    copy(100, 2 * MB),
]
ACROSS_HOSTS = [wait(10), rdma(MB), rdma(MB), rdma(), wait(200), rdma(), wait(10), copy(10, 64)]
SEND = [rdma(MB // 4), rdma(), wait(50), rdma(MB)]


def collectives(capture, **options):
    for device in capture.devices:
        world = Communicator(capture, device=device)
        capture.kernel("before", duration=150 * US, device=device)
        world.launch("hcom_allReduce_", MESH, **options)
        world.launch("hcom_allReduce_", ACROSS_HOSTS, **options)
        world.launch("hcom_send_", SEND, **options)
        capture.kernel("beside", duration=100 * US, device=device)
    return capture


def one_operator(launch):
    capture = Capture(A2, metrics=None)
    capture.kernel("before")
    launch(Communicator(capture))
    return capture


EXPANDED = [wait(5), copy(100, 2 * MB), copy(30, MB, peer=2, plane=1), wait(20)]
CASES = {
    "tasks": lambda: collectives(Capture(A2)),
    "level-0": lambda: collectives(Capture(A2, level=0)),
    "contexts": lambda: collectives(Capture(A2), contexts=True),
    "contexts-level-0": lambda: collectives(Capture(A2, level=0), contexts=True),
    "replays": lambda: one_operator(lambda c: c.launch("hcom_allReduce_", MESH, replays=2)),
    "aiv": lambda: one_operator(
        lambda c: c.launch("hcom_allGather_", [wait(5), Step("AivKernel", AIV_KERNEL, 50 * US)])
    ),
    "ai-cpu": lambda: one_operator(lambda c: c.launch_on_ai_cpu("hcom_allReduce_", EXPANDED)),
    "fused": lambda: one_operator(lambda c: c.launch_on_ai_cpu("MatmulAllReduceAicpu", EXPANDED, fused=True)),
}

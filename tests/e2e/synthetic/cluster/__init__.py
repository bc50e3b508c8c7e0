"""The raw captures of a whole training job, with faults whose culprit is known.

    job.py        the layout, the faults and the options
    schedule.py   when each task of each rank runs, and so who waits for whom
    captures.py   each rank's directory, on its own clocks

    write(Job(tensor=2, pipeline=2, data=4, faults=(SlowKernels(5),)), directory)

From a shell, in tests/e2e: python3 -m synthetic.cluster --help
"""

from .captures import skew_us, write
from .job import Job, SlowKernels, SlowLaunches, SlowLink, SlowMachine

__all__ = ["Job", "SlowKernels", "SlowLaunches", "SlowLink", "SlowMachine", "skew_us", "write"]

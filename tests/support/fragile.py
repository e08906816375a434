"""A tool for worker processes, which cannot import a test module."""

import os
from contextlib import nullcontext


def fragile_tool():
    return nullcontext(lambda job: os._exit(1) if job == 2 else job**2)


def unlucky_tool():
    """It dies on its first try at each job, which is a path."""
    return nullcontext(lambda job: "done" if job.exists() else job.touch() or os._exit(1))

"""Timing a command or a call. CPU time includes child processes; memory is the largest sum of their sizes."""

import io
import os
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np
import psutil

from rlcourse.experiments.environments import make_environment


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float


def measure(folder: Path, program: str, *arguments: object) -> Cost:
    programs = Path(sys.executable).parent
    environment = os.environ | {
        "OPENBLAS_NUM_THREADS": "1",
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
    }
    before, start, peak = os.times(), time.monotonic(), 0
    with (folder / "log").open("w") as log:
        command = [programs / program, *map(str, arguments)]
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(True)]))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
    if process.returncode:
        raise click.ClickException((folder / "log").read_text()[-3000:])
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(cpu, time.monotonic() - start, peak / 2**20)


def timed(call: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, Cost]:
    """What a call in this process returns, and what it costs. It prints nothing."""
    cpu, wall = time.process_time(), time.monotonic()
    with redirect_stdout(io.StringIO()):
        result = call(*arguments, **options)
    cpu, wall = time.process_time() - cpu, time.monotonic() - wall
    return result, Cost(cpu, wall, psutil.Process().memory_info().rss / 2**20)


def step_seconds(env_id: str, steps: int = 5_000) -> float:
    """One step of the simulator alone, with random actions, no wrapper and no agent."""
    simulator = make_environment(env_id)
    simulator.reset(seed=0)
    actions = np.random.default_rng(0).integers(simulator.action_space.n, size=steps).tolist()
    start = time.process_time()
    for action in actions:
        if simulator.step(action)[2]:
            simulator.reset()
    return (time.process_time() - start) / steps


def report(what: str, cost: Cost, note: str = "") -> None:
    click.echo(f"{what:<52} {cost.cpu:7.2f} s of CPU {cost.wall:7.2f} s of wall time  {note}".rstrip())

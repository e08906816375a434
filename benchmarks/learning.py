"""One run of each algorithm, beside the simulator's own cost and beside the peer."""

import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import click
from lander import bare_step_seconds
from timing import report, timed
from waits import CHECK_SECONDS, COURSE

from rlcourse import CLASSIC, DEFAULT, Lesson, animate
from rlcourse.scoring.loading import load_definitions
from rlcourse.training.evaluation import greedy_returns
from rlcourse.training.plots import plot_result
from rlgrader.curves import FIRST_SEED, RECIPES, trainer
from rlgrader.private import Private

HERE = Path(__file__).resolve().parent
PEER_PYTHON = Path(os.environ.get("PEER_PYTHON", HERE.parent / "build" / "peer" / "bin" / "python"))


def runs() -> None:
    """Each graded result with its default settings: training it, checking it, plotting it and animating it."""
    for assignment in COURSE.assignments():
        declaration = assignment.declaration
        results = {result.name: result for result in declaration.results}
        answers = load_definitions(Private(assignment).source.cells)
        lesson = Lesson(assignment.name, answers.namespace)
        for algorithm in declaration.algorithms:
            for result in (results[name] for name in (algorithm.result, *algorithm.other_results)):
                run, cost = timed(algorithm.train, answers, result.env_id, FIRST_SEED)
                report(f"train {algorithm.name} on {result.env_id}", cost, f"{run.steps[-1]:,} steps")
                lesson.store.remember([(result.file, run.to_bytes())])
                verdict, cost = timed(lesson.verdict, result.name)
                assert verdict.play, verdict.message
                report("  check the result", cost, "OVER" * (cost.cpu > CHECK_SECONDS))
                report("  plot", timed(plot_result, run)[1])
                report("  animate", timed(animate, run)[1])


def classic() -> None:
    run, cost = timed(trainer(replace(RECIPES["classic"], settings=replace(CLASSIC, episodes=30)), COURSE), 0)
    ratio = cost.cpu / run.steps[-1] / bare_step_seconds()
    report("train the classic settings for 30 episodes", cost, f"{ratio:.1f} x the bare steps")


def peer() -> None:
    if not PEER_PYTHON.exists():
        raise click.ClickException("The peer is not installed: run `make peer`.")
    run, ours = timed(trainer(replace(RECIPES["lander"], settings=DEFAULT), COURSE), FIRST_SEED)
    greedy = greedy_returns(run.weights, run.env_id, range(100), 1000).mean()
    report("train expected-sarsa", ours, f"greedy mean {greedy:.0f}")
    for line in subprocess.check_output([PEER_PYTHON, HERE / "peer.py"], text=True).splitlines():
        look = json.loads(line)
        click.echo(
            f"Stable-Baselines3 after {look['steps']:>9,} steps: {look['seconds']:5.0f} s of CPU,"
            f" {look['seconds'] / ours.cpu:4.1f} x ours, greedy mean {look['greedy']:.0f}"
        )

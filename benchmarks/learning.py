"""How quickly and how reliably the lessons' own code learns."""

from collections.abc import Iterator
from dataclasses import replace

import click
import numpy as np
from timing import report, step_seconds, timed
from waits import CHECK_SECONDS, COURSE

from rlcourse import CLASSIC, Lesson, animate, plot_result
from rlcourse.checks.declaration import TrainedResult
from rlcourse.checks.loading import load_definitions
from rlcourse.experiments.algorithm import Training
from rlcourse.experiments.plots import random_return
from rlcourse.experiments.policies import Policy
from rlcourse.experiments.task import Task
from rlcourse.training.expected_sarsa import EXPECTED_SARSA
from rlcourse.training.lander import LANDER_ID
from rlgrader.building.curves import FIRST_SEED, solution_trainer
from rlgrader.course.private import Private


def graded_results() -> Iterator[tuple[Private, TrainedResult]]:
    return ((Private(one), result) for one in COURSE.assignments() for result in one.declaration.results)


def mean_of_100(policy: Policy, env_id: str, seed: int) -> float:
    """Over episodes of the environment's own length."""
    return float(Task(env_id).evaluate(policy, range(100 * seed, 100 * seed + 100)).mean())


def runs() -> None:
    """Each graded result with its default settings: training it, checking it, plotting it and animating it."""
    for private, result in graded_results():
        lesson = Lesson(private.assignment.name, load_definitions(private.source.cells).namespace)
        run, cost = timed(lesson.train, result.name, FIRST_SEED)
        report(f"train {result.algorithm.name} on {run.env_id}", cost, f"{run.steps[-1]:,} steps")
        lesson.store.remember([(result.file, run.to_bytes())])
        verdict, cost = timed(lesson.verdict, result.name)
        assert verdict.evaluation, verdict.message
        report("  check the result", cost, "OVER" * (cost.cpu > CHECK_SECONDS))
        report("  plot", timed(plot_result, run)[1])
        report("  animate", timed(animate, run)[1])


def classic() -> None:
    run, cost = timed(solution_trainer(COURSE, EXPECTED_SARSA, settings=replace(CLASSIC, episodes=30)), 0)
    ratio = cost.cpu / run.steps[-1] / step_seconds(LANDER_ID)
    report("train the classic settings for 30 episodes", cost, f"{ratio:.1f} x the bare steps")


def reliability(name: str, seeds: int = 50, untrained: int = 100) -> None:
    """Of each result that the algorithm with this name makes."""
    for private, result in graded_results():
        if result.algorithm.name == name:
            report_reliability(private, result, seeds, untrained)


def report_reliability(private: Private, result: TrainedResult, seeds: int, untrained: int) -> None:
    algorithm, task, first = result.algorithm, result.task, private.hidden.episode_seed
    train, rows = solution_trainer(COURSE, algorithm, task.env_id), []

    def place(policy: Policy) -> float:
        return result.place_on_scale(task.evaluate(policy, range(first, first + result.episodes)).mean())

    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        run, cost = timed(train, seed)
        ratio = cost.cpu / (run.steps[-1] * step_seconds(task.env_id))
        fresh = mean_of_100(run.policy, task.env_id, seed) if seed < FIRST_SEED + 20 else np.nan
        rows.append((cost.cpu, run.steps[-1], ratio, run.returns[-100:].mean(), fresh, place(run.policy)))
    times, steps, ratios, last, means, places = np.array(rows).T
    answers, settings = load_definitions(private.source.cells), algorithm.settings_for(task.env_id)
    definitions = [answers[name] for name in algorithm.definitions]
    chance = np.array(
        [
            place(next(algorithm.rounds(Training(task, settings, seed), *definitions)))
            for seed in range(untrained)
        ]
    )
    click.echo(
        f"{algorithm.name} on {task.env_id}, {seeds} seeds: median {np.median(times):.1f} s of CPU (longest"
        f" {times.max():.1f}), {np.median(steps):,.0f} steps, {np.median(ratios):.1f} x the bare steps\n"
        f"  last 100 training episodes: median {np.median(last):.0f}, lowest {np.sort(last)[:5].round()}\n"
        f"  100 new episodes, first 20 seeds: median {np.nanmedian(means):.0f}, lowest {np.nanmin(means):.0f},"
        f" {np.sum(means >= task.solved_at)} reach {task.solved_at}\n"
        f"  full points: {np.sum(places >= 1)}. Of {untrained} untrained: {np.sum(chance > 0)} are on the scale,"
        f" {np.sum(chance >= 1)} at its top"
    )


def elsewhere() -> None:
    """One run of each algorithm on each ungraded environment that it has settings for."""
    for declaration in (one.declaration for one in COURSE.assignments()):
        for algorithm in declaration.algorithms:
            for env_id in sorted(
                algorithm.settings.keys() - {one.task.env_id for one in declaration.results}
            ):
                run, cost = timed(solution_trainer(COURSE, algorithm, env_id), FIRST_SEED)
                mean = Task(env_id).evaluate(run.policy, range(20)).mean()
                report(
                    f"{algorithm.name} on {env_id}", cost, f"{mean:.0f}, random {random_return(env_id):.0f}"
                )

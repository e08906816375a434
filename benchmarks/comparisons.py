"""Our training beside Stable-Baselines3's and the first release's. The sides take turns, since speed drifts."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import numpy as np
from learning import mean_of_100
from timing import timed
from waits import COURSE

from rlcourse import sample_batch
from rlcourse.autodiff import loss_gradients
from rlcourse.checks.loading import load_definitions
from rlcourse.experiments.task import Task
from rlcourse.training.expected_sarsa import EXPECTED_SARSA
from rlcourse.training.lander import LANDER_ID, MIRRORS, STATE_SCALES
from rlcourse.training.plans import DQN
from rlcourse.training.ppo import PPO
from rlcourse.training.ppo_settings import LANDER
from rlcourse.training.rollouts import make_environments
from rlgrader.building.curves import FIRST_SEED, solution_trainer
from rlgrader.course.private import Private

HERE = Path(__file__).resolve().parent
PEER_PYTHON = Path(os.environ.get("PEER_PYTHON", HERE.parent / "build" / "peer" / "bin" / "python"))
FIRST_RELEASE = "be7700c"
RECIPE = {**asdict(LANDER), "state_scale": STATE_SCALES[LANDER_ID].tolist()}
MIRROR = [array.tolist() for array in MIRRORS[LANDER_ID]]
UPDATES = 500


def ask_peer(job: str, **arguments: Any) -> Any:
    if not PEER_PYTHON.exists():
        raise click.ClickException("The peer is not installed: run `make peer`.")
    return json.loads(subprocess.check_output([PEER_PYTHON, HERE / "peer.py", job, json.dumps(arguments)]))


def landers(seeds: int = 20) -> None:
    """The peer's run with its stock recipe takes minutes, so it is made once."""
    ours = {
        "Expected Sarsa": solution_trainer(COURSE, EXPECTED_SARSA),
        "PPO": solution_trainer(COURSE, PPO, LANDER_ID),
    }
    theirs = {
        "the peer, given our PPO's recipe": {},
        "the same, with the mirror and a goal": {
            "mirror": MIRROR,
            "goal": EXPECTED_SARSA.settings[LANDER_ID].goal,
        },
    }
    rows: dict[str, list[Any]] = {name: [] for name in (*ours, *theirs)}
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        for name, train in ours.items():
            if name != "PPO" or seed % 2:
                run, cost = timed(train, seed)
                rows[name].append((cost.cpu, run.steps[-1], mean_of_100(run.policy, LANDER_ID, seed)))
        for name, extra in theirs.items() if seed % 2 else ():
            rows[name].append(ask_peer("recipe", seed=seed, recipe=RECIPE, **extra))
    looks = ask_peer("stock", seed=FIRST_SEED)
    rows["the peer, with RL Zoo's recipe"] = looks[-1:]
    rows["the same, when first seen above 200"] = [look for look in looks if look[2] > 200][:1] or looks[-1:]
    unit = np.median([row[0] for row in rows["Expected Sarsa"]])
    for name, own in rows.items():
        seconds, steps, mean = np.median(own, axis=0)
        click.echo(
            f"{name:<38} median {seconds:5.1f} s of CPU ({seconds / unit:5.2f} x), {steps:>9,.0f} steps, greedy mean"
            f" {mean:.0f}; {sum(row[2] >= 200 for row in own)} of {len(own)} reach 200"
        )


def ppo_update_seconds() -> float:
    code = load_definitions(Private(COURSE.assignment("ppo")).source.cells)
    envs = make_environments(LANDER_ID, LANDER)
    agent = code["PPO"](8, 4, LANDER, 0)
    batch = agent.make_batch(code["collect"](envs, agent.act, envs.reset(seed=0)[0], LANDER.rollout_steps)[0])

    def update() -> None:
        while agent.optimizer.steps < UPDATES:
            agent.update(batch)

    return timed(update)[1].cpu / agent.optimizer.steps


def dqn_update_seconds() -> float:
    code, env = load_definitions(Private(COURSE.assignment("dqn")).source.cells), Task(DQN.env_id).make()
    model, memory = code["DeepQModel"](4, 2, DQN.hidden_sizes, 0), list[Any]()
    while len(memory) < code["MEMORY_SIZE"]:
        memory = code["train"](env, model, memory, 1.0)[1]

    def update() -> None:
        for _ in range(UPDATES):
            batch = sample_batch(memory, code["BATCH_SIZE"], model.rng)
            model.optimizer.apply_gradients(model, loss_gradients(model, batch))

    return timed(update)[1].cpu / UPDATES


def updates(rounds: int = 5) -> None:
    """One step of the optimiser, with choosing its minibatch. The networks and the sizes are the same on both sides."""
    sides = {
        "PPO": (ppo_update_seconds, lambda: ask_peer("ppo_update", recipe=RECIPE, updates=UPDATES)),
        "DQN": (
            dqn_update_seconds,
            lambda: ask_peer("dqn_update", hidden_sizes=DQN.hidden_sizes, updates=UPDATES),
        ),
    }
    for name, pair in sides.items():
        ours, theirs = np.median([[side() for side in pair] for _ in range(rounds)], axis=0)
        click.echo(
            f"an update of {name}: {ours * 1e6:.0f} µs, the peer's {theirs * 1e6:.0f} µs: {ours / theirs:.2f}"
        )


def first_release(seeds: int = 12) -> None:
    with tempfile.TemporaryDirectory() as old:
        subprocess.run(
            f"git archive {FIRST_RELEASE} | tar -x -C {old}", shell=True, check=True, cwd=HERE.parent
        )

        def seconds(root: Path, *arguments: object) -> float:
            command = [sys.executable, str(HERE / "released_training.py"), *map(str, arguments)]
            return float(
                subprocess.check_output(command, cwd=root, env=os.environ | {"PYTHONPATH": str(root)})
            )

        for job in (("03_dqn", "DeepQModel", "DQN"), ("04_reinforce", "ReinforceWithBaseline", "BASELINE")):
            times = [
                [seconds(root, *job, seed) for root in (HERE.parent, Path(old))]
                for seed in range(FIRST_SEED, FIRST_SEED + seeds)
            ]
            here, there = np.median(times, axis=0)
            click.echo(
                f"{job[1]}: median {here:.1f} s of CPU, in the first release {there:.1f} s: {here / there:.2f}"
            )

"""How reliably, and how cheaply, the PPO assignment's own code learns each of its tasks.

    python benchmarks/ppo.py CartPole-v1 --seeds 50
    python benchmarks/ppo.py LunarLander-v3 --seeds 50 --first-seed 1000

Seeds from 1000 up were not used to choose the lander's settings, nor those from 2000 up CartPole's.
"""

import time
from dataclasses import replace

import click
import numpy as np

from rlcourse.course import Course
from rlcourse.perceptron import Weights
from rlcourse.scoring.loading import load_definitions
from rlcourse.training.environments import make_environment, sizes_of
from rlcourse.training.evaluation import greedy_returns
from rlcourse.training.ppo import train_ppo
from rlcourse.training.ppo_settings import settings_for
from rlgrader.private import Private


@click.command()
@click.argument("env_id", type=click.Choice(["CartPole-v1", "LunarLander-v3"]))
@click.option("--seeds", default=10, help="How many agents to train.")
@click.option("--first-seed", default=2000)
@click.option("--episodes", default=100, help="How many each agent plays, besides those that are graded.")
@click.option("--untrained", default=300, help="How many untrained networks to grade.")
@click.option("--steps", type=int, help="Train for this long, and not for the default number of steps.")
def main(env_id: str, seeds: int, first_seed: int, episodes: int, untrained: int, steps: int | None) -> None:
    private = Private(Course.find().assignment("05"))
    answers = load_definitions(private.source.cells)
    (result,) = (one for one in private.assignment.declaration.results if one.env_id == env_id)
    environment, settings = make_environment(env_id), settings_for(env_id)
    settings = replace(settings, steps=steps or settings.steps)
    spec = environment.spec
    assert spec and spec.max_episode_steps
    graded_episodes = range(private.hidden.episode_seed, private.hidden.episode_seed + result.episodes)

    def graded_mean(weights: Weights) -> float:
        return float(greedy_returns(weights, env_id, graded_episodes, result.step_limit).mean())

    times, graded, means = [], [], []
    for seed in range(first_seed, first_seed + seeds):
        start = time.process_time()
        run = train_ppo(answers["PPO"], answers["train_round"], env_id, settings, seed, progress=False)
        times.append(time.process_time() - start)
        graded.append(graded_mean(run.weights))
        line = f"seed {seed}: {times[-1]:.1f} s, graded {graded[-1]:.0f}"
        if episodes:
            fresh = range(episodes * seed, episodes * (seed + 1))
            means.append(greedy_returns(run.weights, env_id, fresh, spec.max_episode_steps).mean())
            line += f", greedy {means[-1]:.0f}"
        click.echo(line)

    if times:
        click.echo(f"median: {np.median(times):.1f} s of CPU")
        click.echo(f"full marks: {np.sum(np.array(graded) >= result.full_marks_at)} of {seeds}")
    if means:
        click.echo(
            f"greedy mean of {episodes} episodes: median {np.median(means):.0f}, lowest {min(means):.0f}"
        )
        click.echo(
            f"at least {spec.reward_threshold}: {np.sum(np.array(means) >= spec.reward_threshold)} of {seeds}"
        )
    if untrained:
        agents = (answers["PPO"](*sizes_of(environment), settings, seed) for seed in range(untrained))
        chance = np.array([graded_mean(agent.actor.weights) for agent in agents])
        click.echo(
            f"of {untrained} untrained networks, {np.sum(chance > result.no_marks_at)} are above the foot of the"
            f" scale and {np.sum(chance >= result.full_marks_at)} earn full marks"
        )


if __name__ == "__main__":
    main()

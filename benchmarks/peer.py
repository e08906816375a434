"""The peer for training: Stable-Baselines3, on one core. `peer.py JOB ARGUMENTS` prints its result as JSON.

It needs PyTorch, so it runs in an environment of its own (`make peer`), and imports nothing of the course.
"""

import json
import sys
import time
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv

ENV_ID = "LunarLander-v3"
ZOO = {"n_steps": 1024, "batch_size": 64, "n_epochs": 4, "gamma": 0.999, "gae_lambda": 0.98, "ent_coef": 0.01}
ZOO_ENVIRONMENTS, ZOO_STEPS, STEPS_BETWEEN_LOOKS = 16, 1_000_000, 131_072
AS_PLAYED = {"action_repeat": 1, "reward_scale": 1, "step_limit": 1000}
GOAL_EPISODES = 20


class Lander(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The bare simulator, with a recipe's held actions, scales and step limit, and perhaps a mirror."""

    def __init__(self, recipe: dict[str, Any], mirror: Any, log: list[tuple[int, float]]) -> None:
        super().__init__(gymnasium.make(ENV_ID).unwrapped)
        self.recipe, self.log, self.scale = recipe, log, np.array(recipe["state_scale"], np.float32)
        self.mirror = mirror and [np.array(mirror[0], np.float32), np.array(mirror[1], np.float32), mirror[2]]

    def seen(self, state: np.ndarray) -> np.ndarray:
        self.flipped = self.mirror and state.dot(self.mirror[0]) < 0
        return (state.dot(self.mirror[1]) if self.flipped else state) * self.scale

    def reset(self, **options: Any) -> Any:
        self.length, self.total = 0, 0.0
        return self.seen(self.env.reset(**options)[0]), {}

    def step(self, action: Any) -> Any:
        action, before = self.mirror[2][action] if self.flipped else int(action), self.total
        for _ in range(self.recipe["action_repeat"]):
            state, reward, terminated, *_ = self.env.step(action)
            self.length, self.total = self.length + 1, self.total + float(reward)
            if (truncated := self.length >= self.recipe["step_limit"]) or terminated:
                self.log.append((self.length, self.total))
                break
        earned = (self.total - before) * self.recipe["reward_scale"]
        return self.seen(state), earned, terminated, truncated, {}


def ppo_with(recipe: dict[str, Any], mirror: Any, log: list[tuple[int, float]], seed: int) -> Any:
    return PPO(
        "MlpPolicy",
        DummyVecEnv([lambda: Lander(recipe, mirror, log)] * recipe["num_envs"]),
        learning_rate=lambda left: recipe["step_size"] * left,
        n_steps=recipe["rollout_steps"],
        batch_size=recipe["minibatch_size"],
        n_epochs=recipe["epochs"],
        gamma=recipe["gamma"],
        gae_lambda=recipe["lam"],
        clip_range=recipe["clip_range"],
        ent_coef=recipe["entropy_weight"],
        vf_coef=recipe["value_weight"],
        policy_kwargs={"net_arch": recipe["hidden_sizes"], "activation_fn": torch.nn.ReLU},
        seed=seed,
        device="cpu",
    )


def with_recipe(
    seed: int, recipe: dict[str, Any], mirror: Any = None, goal: float | None = None
) -> list[float]:
    """The CPU seconds and simulator steps of training, and the greedy mean of 100 episodes."""
    log: list[tuple[int, float]] = []

    def goes_on(*_: Any) -> bool:
        recent = [total for _, total in log[-GOAL_EPISODES:]]
        return goal is None or len(recent) < GOAL_EPISODES or sum(recent) < goal * GOAL_EPISODES

    model, start = ppo_with(recipe, mirror, log, seed), time.process_time()
    model.learn(recipe["steps"] // recipe["action_repeat"], callback=goes_on)
    seconds = time.process_time() - start
    players = DummyVecEnv([lambda: Lander(recipe | AS_PLAYED, mirror, [])] * 25)
    players.seed(100 * seed)
    mean = float(evaluate_policy(model, players, 100, warn=False)[0])
    return [seconds, sum(length for length, _ in log), mean]


def stock(seed: int) -> list[list[float]]:
    """The same three figures at each look at the greedy policy. The clock stops while we look."""

    def landers(seed: int) -> Any:
        # With no render mode, as in RL Zoo. `make_vec_env` would set one, and so simulate every exhaust particle.
        return make_vec_env(ENV_ID, ZOO_ENVIRONMENTS, seed, env_kwargs={"render_mode": None})

    model, seconds, looks = PPO("MlpPolicy", landers(seed), seed=seed, device="cpu", **ZOO), 0.0, []
    while model.num_timesteps < ZOO_STEPS:
        start = time.process_time()
        model.learn(min(STEPS_BETWEEN_LOOKS, ZOO_STEPS - model.num_timesteps), reset_num_timesteps=False)
        seconds += time.process_time() - start
        episodes = 100 if model.num_timesteps >= ZOO_STEPS else 32
        looks.append(
            [seconds, model.num_timesteps, float(evaluate_policy(model, landers(100 * seed), episodes)[0])]
        )
    return looks


def ppo_update(recipe: dict[str, Any], updates: int) -> float:
    batch = recipe["num_envs"] * recipe["rollout_steps"]
    model = ppo_with(recipe, None, [], 0).learn(batch)
    each_call = recipe["epochs"] * batch // recipe["minibatch_size"]
    calls, start = updates // each_call, time.process_time()
    for _ in range(calls):
        model.train()
    return (time.process_time() - start) / (calls * each_call)


def dqn_update(hidden_sizes: list[int], updates: int, memory_size: int = 1000, batch_size: int = 64) -> float:
    network = {"net_arch": hidden_sizes, "optimizer_class": torch.optim.RMSprop}
    model = DQN("MlpPolicy", "CartPole-v1", buffer_size=memory_size, policy_kwargs=network, device="cpu")
    model.learn(memory_size)
    start = time.process_time()
    model.train(updates, batch_size)
    return (time.process_time() - start) / updates


if __name__ == "__main__":
    torch.set_num_threads(1)
    jobs: Any = {"recipe": with_recipe, "stock": stock, "ppo_update": ppo_update, "dqn_update": dqn_update}
    print(json.dumps(jobs[sys.argv[1]](**json.loads(sys.argv[2]))))

"""How each lesson's agent is trained on a probe. Nothing here learns: it only calls the student's code."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from rlcourse.checks.answers import Answers
from rlcourse.experiments import loop
from rlcourse.experiments.algorithm import Algorithm, Budget
from rlcourse.experiments.task import Task
from rlcourse.probes.skills import Beliefs, Learner
from rlcourse.probes.world import World
from rlcourse.training.episodic import DEEP_Q, PLAIN_REINFORCE, build
from rlcourse.training.expected_sarsa import EXPECTED_SARSA
from rlcourse.training.expected_sarsa_settings import STUDY
from rlcourse.training.plans import Plan
from rlcourse.training.ppo import PPO
from rlcourse.training.ppo_settings import PPOSettings

OWN_DISCOUNT = 0.99  # The default in the lessons on losses, whose training functions take no discount.
SARSA_SETTINGS = replace(
    STUDY,
    num_hidden_units=16,
    step_size=0.03,
    tau=2.0,
    final_tau=None,
    minibatch_sz=32,
    action_repeat=1,
    steps=300,
    episodes=None,
)
PPO_SETTINGS = PPOSettings(
    768,
    num_envs=4,
    rollout_steps=16,
    epochs=3,
    minibatch_size=32,
    hidden_sizes=(32,),
    step_size=0.02,
    reward_scale=1,
)


def train_on(world: World, algorithm: Algorithm, settings: Any, agent: Any, *definitions: Any) -> None:
    """Train an agent that is built already, so that its values can be read afterwards."""
    task = Task(lambda: world.fresh(0))  # Training seeds each copy of the world.
    code = (lambda *_: agent, *definitions)
    loop.train(algorithm, code, task, settings, world.run_seed, progress=False, keep_if_interrupted=False)


def expected_sarsa(agent_class: Any) -> Learner:
    """For `lesson.probe`: an agent that RLGlue can run, and that keeps its action values in `network`."""

    def learn(world: World, discount: float) -> np.ndarray:
        agent = agent_class()
        train_on(world, EXPECTED_SARSA, replace(SARSA_SETTINGS, gamma=discount), agent)
        return agent.network.get_action_values(world.states)

    return learn


def train_episodes(world: World, algorithm: Algorithm, model: Any, train_episode: Any, episodes: int) -> None:
    """The step size falls towards 0, so that the values settle. A probe's episodes all have the same length."""
    length = next(count for count, step in enumerate(world.wander(10), 1) if step.ends_episode)
    plan = Plan((), 0.03, episodes * length, step_size_floor=0)
    train_on(world, replace(algorithm, budget=lambda _: Budget(plan.steps)), plan, model, train_episode)


def model_for(world: World, model_class: Any) -> Any:
    return build(model_class, world.num_states, world.num_actions, hidden_sizes=(32,), seed=world.run_seed)


def dqn(model_class: Any, train: Callable[..., Any]) -> Learner:
    """For `lesson.probe`: a model with `call` and `loss_func`, and the function that trains it for an episode."""

    def learn(world: World, discount: float) -> np.ndarray:
        model = model_for(world, model_class)
        own_loss = model.loss_func
        model.loss_func = lambda batch, *_, **__: own_loss(batch, discount)
        # The memory is filled with random transitions before the plan starts, as they would use up its steps.
        model.optimizer.step_size = 0.03
        memory = list(train(world, model, None, 0.5)[1])

        def train_episode(env: Any, *_: Any) -> tuple[float, None]:
            memory.extend(memory[-2:] * 4)  # Otherwise the random transitions would drown the agent's own.
            total, memory[:] = train(env, model, list(memory), 0.5)
            return total, None

        train_episodes(world, DEEP_Q, model, train_episode, episodes=20)
        return model.call(world.states)

    return learn


def reinforce(model_class: Any, train: Callable[..., Any]) -> Learner:
    """For `lesson.probe`: a model whose `call` is a policy, with or without a `value_function`."""
    has_critic = hasattr(model_class, "value_function")
    notebook = Answers(train.__globals__)

    def learn(world: World, discount: float) -> Beliefs | None:
        # Returns do not bootstrap, so they cannot see past a time limit.
        if world.step_limit or not (has_critic or world.offers_a_choice):
            return None
        model, own_returns, used = model_for(world, model_class), notebook["discount"], OWN_DISCOUNT

        def returns(rewards: Any, *_: Any, **__: Any) -> Any:
            nonlocal used  # Code that works out its returns in some other way keeps its own discount.
            used = discount
            return own_returns(rewards, discount)

        with notebook.replacing(discount=returns):
            train_episodes(world, PLAIN_REINFORCE, model, lambda env, *_: train(env, model), episodes=120)
        values = np.ravel(model.value_function(world.states)) if has_critic else None
        return Beliefs(state_values=values, policy=model.call(world.states), discount=used)

    return learn


def ppo(agent_class: Any, train_round: Callable[..., Any]) -> Learner:
    """For `lesson.probe`: an agent with `act` and a `critic`, and the function that trains it for a round."""
    draws = 400

    def learn(world: World, discount: float) -> Beliefs:
        settings = replace(PPO_SETTINGS, gamma=discount)
        agent = agent_class(world.num_states, world.num_actions, settings, world.run_seed)
        train_on(world, PPO, settings, agent, train_round)
        taken = np.reshape(agent.act(world.states.repeat(draws, axis=0))[0], (-1, draws, 1))
        policy = np.mean(taken == np.arange(world.num_actions), axis=1)
        return Beliefs(state_values=np.ravel(agent.critic(world.states)), policy=policy)

    return learn

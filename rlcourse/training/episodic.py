"""Training in the lessons where a student writes one episode of learning: DQN and REINFORCE."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from rlcourse import unattended
from rlcourse.experiments import loop
from rlcourse.experiments.algorithm import Algorithm, Budget, Training
from rlcourse.experiments.environments import sizes_of
from rlcourse.experiments.policies import Greedy, Sampled
from rlcourse.experiments.run import Run
from rlcourse.experiments.task import Task
from rlcourse.training import plans
from rlcourse.training.plans import Plan


def rounds(
    training: Training, model_class: Callable[..., Any], train: Callable[..., Any]
) -> Iterator[Greedy]:
    plan, (environment_seed, model_seed, _, _, action_seed) = training.settings, training.seeds(5)
    task = replace(training.task, step_limit=plan.step_limit, reward_shift=plan.reward_shift)
    env = task.make(training.log)
    env.reset(seed=environment_seed)
    env.action_space.seed(action_seed)
    model = build(model_class, *sizes_of(env), hidden_sizes=plan.hidden_sizes, seed=model_seed)
    policy, network = (Sampled, "actor") if hasattr(model, "actor") else (Greedy, "model")
    memory = None
    for episode in count():
        yield policy(getattr(model, network).get_weights())
        step_size = plan.step_size_after(training.log.steps)
        if hasattr(model, "critic"):
            model.optimizer.step_size = {"actor": step_size, "critic": step_size * plan.critic_speed}
        else:
            model.optimizer.step_size = step_size
        _, memory = train(env, model, memory, plan.epsilon_in(episode))


def build(model_class: Callable[..., Any], *sizes: int, **options: Any) -> Any:
    """The lesson promises a constructor only the two sizes, so it is passed just the options that it names."""
    parameters = inspect.signature(model_class).parameters
    return model_class(*sizes, **{name: value for name, value in options.items() if name in parameters})


def budget(plan: Plan) -> Budget:
    return Budget(
        plan.steps, plan.episodes, plan.goal, checkpoints=plan.checkpoints, trial_goal=plan.trial_goal
    )


def algorithm(name: str, model: str, policy: type[Greedy], tuned: tuple[Plan, ...], **rest: Any) -> Algorithm:
    by_env, untuned = {plan.env_id: plan for plan in tuned}, replace(tuned[0], goal=None, trial_goal=None)
    return Algorithm(name, (model, "train"), rounds, policy, by_env, untuned, budget, **rest)


DEEP_Q = algorithm("dqn", "DeepQModel", Greedy, plans.DQN_PLANS, aliases=("deep-q",))
PLAIN_REINFORCE = algorithm("reinforce", "Reinforce", Sampled, plans.REINFORCE_PLANS)
REINFORCE_BASELINE = algorithm("reinforce-baseline", "ReinforceWithBaseline", Sampled, plans.BASELINE_PLANS)


def train_model(
    model_class: Callable[..., Any],
    train: Callable[..., tuple[float, Any]],
    plan: Plan,
    seed: int = 0,
    **options: bool,
) -> Run:
    """Build a model, and call `train(env, model, memory, epsilon)` once for each episode of the plan.

    The run holds the checkpoint that plays best. If you interrupt it, it holds what was learned so far.
    `progress=False` hides the progress bar.
    """
    unattended.skip_if_quiet()
    task = Task(plan.env_id)
    Greedy.require_spaces(task.example)
    model = build(model_class, *sizes_of(task.example), hidden_sizes=plan.hidden_sizes, seed=0)
    reinforce = REINFORCE_BASELINE if hasattr(model, "critic") else PLAIN_REINFORCE
    kind = reinforce if hasattr(model, "actor") else DEEP_Q
    return loop.train(kind, (model_class, train), task, plan, seed, **options)

"""Training an RL-Glue agent, such as the Expected Sarsa of the lander's lesson."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from rlcourse.experiments.algorithm import Algorithm, Budget, Training
from rlcourse.experiments.loop import train
from rlcourse.experiments.policies import Greedy, for_raw_states
from rlcourse.experiments.run import Run
from rlcourse.experiments.task import Task
from rlcourse.training.expected_sarsa_settings import DEFAULT, ELSEWHERE, Settings
from rlcourse.training.glue import BaseAgent, BaseEnvironment, LunarLanderEnvironment, RLGlue
from rlcourse.training.lander import LANDER_ID


def rounds(
    training: Training,
    agent_class: type[BaseAgent],
    environment_class: type[BaseEnvironment] = LunarLanderEnvironment,
) -> Iterator[Greedy]:
    task, settings, (agent_seed, environment_seed) = training.task, training.settings, training.seeds(2)
    glue = RLGlue(environment_class, agent_class)
    environment, agent = glue.environment, glue.agent
    environment.env_init({**asdict(settings), "task": task, "env_id": task.env_id, "seed": environment_seed})
    # An environment class of the student's own may ignore the settings' `reward_scale`.
    settings = replace(settings, reward_scale=environment.reward_scale)
    agent.agent_init(settings.agent_config(*environment.env_sizes(), agent_seed))
    while True:
        weights = for_raw_states(agent.agent_message("get_weights"), environment.state_scale)
        yield Greedy(weights, environment.mirror)
        total = glue.rl_episode()
        training.log.steps = environment.steps
        training.log.add(total / environment.reward_scale)


def budget(settings: Settings) -> Budget:
    if settings.episodes is not None:
        return Budget(episodes=settings.episodes)
    return Budget(settings.steps, trial_goal=settings.goal)


EXPECTED_SARSA = Algorithm(
    "expected-sarsa", ("Agent",), rounds, Greedy, {LANDER_ID: DEFAULT}, ELSEWHERE, budget
)


def run_experiment(
    environment: type[BaseEnvironment],
    agent: type[BaseAgent],
    settings: Settings = DEFAULT,
    seed: int = 0,
    *,
    env_id: str = LANDER_ID,
    **options: bool,
) -> Run:
    """Train one agent and return its run. If you interrupt it, the run holds what was learned so far.

    `progress=False` hides the progress bar.
    """
    if environment is not LunarLanderEnvironment:  # Trials are played in Gymnasium's, which may differ.
        settings = replace(settings, goal=None)
    return train(EXPECTED_SARSA, (agent, environment), Task(env_id), settings, seed, **options)

"""The two models, and their losses."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from rlcourse.checks import models
from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import layers, mixed, numbers
from rlcourse.checks.declaration import Case, Exercise, Outputs

PLAIN, BASELINE = "Reinforce", "ReinforceWithBaseline"
VALUE_FUNCTION = f"{BASELINE}.value_function"


def drive_model(answers: Answers, case: Case) -> Outputs:
    return policy_of(answers[PLAIN](case["state_size"], case["num_actions"]), case)


def policy_of(model: Any, case: Case) -> dict[str, Any]:
    outputs = {
        "inputs and outputs of self.actor": models.ends_of(model, "actor"),
        "self.optimizer is an optimiser": models.has_optimizer(model),
    }
    model.actor = models.perceptron(case["weights"])
    return outputs | {
        "call(states)": model.call(case["states"].copy()),
        "gradient through `call`": models.gradient_through(
            model, "actor", lambda: model.call(case["states"].copy()), case["probe"]
        ),
    }


def baseline_cases(rng: np.random.Generator) -> Iterator[Case]:
    for index, case in enumerate(models.network_cases(rng)):
        critic = layers(rng, [case["state_size"], 6, 1])
        critic[-1]["b"] += 4 * (-1) ** index  # Values of both signs.
        yield {**case, "critic": critic}


def give_plain_model(answers: Answers, model: Any) -> None:
    """The given `call` would construct this itself, and so pay for a bug in another exercise's constructor."""
    model.plain = answers.instance(PLAIN, model.state_size, model.num_actions)


def drive_baseline_model(answers: Answers, case: Case) -> Outputs:
    model, states = answers[BASELINE](case["state_size"], case["num_actions"]), case["states"]
    give_plain_model(answers, model)
    outputs = {"inputs and outputs of self.critic": models.ends_of(model, "critic"), **policy_of(model, case)}
    model.critic = models.perceptron(case["critic"])
    values = model.value_function(states.copy())
    return outputs | {
        "value_function(states)": np.ravel(values) if np.shape(values) == (len(states), 1) else values,
        "gradient through `value_function`": models.gradient_through(
            model, "critic", lambda: model.value_function(states.copy()), case["probe"][:, 0]
        ),
    }


def loss_cases(rng: np.random.Generator) -> Iterator[Case]:
    for steps, num_actions in [(2, 3), (1, 2), (3, 3), (5, 2), (7, 4)]:
        # No probability is below 0.02, so a tiny constant inside the log makes no difference.
        logits = numbers(rng, steps, num_actions, low=-1.25, high=1.25)
        signs = rng.permutation(np.resize([1, -1], steps))
        yield {
            "actor(states)": logits,
            "critic(states)": numbers(rng, steps, 1),
            "actions": mixed(rng, steps, num_actions),
            "discounted_rewards": signs * numbers(rng, steps, low=0.5, high=4),
        }


def loss_of(model: Any, case: Case, *names: str) -> Outputs:
    states = models.table_states(len(case["actions"]))
    arguments = states, case["actions"], case["discounted_rewards"]
    value = model.loss_func(*deepcopy(arguments))
    if isinstance(value, float) and np.isnan(value):  # As an output, and not an error, it can be recognised.
        return {"loss": value}
    loss, gradients = models.loss_and_gradients(model, *arguments)
    slopes = {
        f"its gradient with respect to {name}(states)": models.table_gradient(gradients, name)
        for name in names
    }
    return {"loss": loss, **slopes}


def drive_loss(answers: Answers, case: Case) -> Outputs:
    return loss_of(
        models.model_with(answers, PLAIN, actor=models.table(case["actor(states)"])), case, "actor"
    )


def drive_baseline_loss(answers: Answers, case: Case) -> Outputs:
    networks = {name: models.table(case[f"{name}(states)"]) for name in ("actor", "critic")}
    model = models.model_with(answers, BASELINE, **networks)
    give_plain_model(answers, model)
    if gave_a_column(answers.substitutes.get(VALUE_FUNCTION), model, len(case["actions"])):
        reference = model.value_function
        model.value_function = lambda states: reference(states).reshape(-1, 1)
    return loss_of(model, case, "actor", "critic")


def gave_a_column(value_function: Any, model: Any, steps: int) -> bool:
    """A loss may count on (T,) or on (T, 1), so a reference must keep the shape of the code that it displaced."""
    shapes: list[tuple[int, ...]] = []
    models.works(lambda: shapes.append(np.shape(value_function(model, models.table_states(steps)))))
    return [len(shape) for shape in shapes] == [2]


REINFORCE_MODEL = Exercise(
    "reinforce_model",
    (f"{PLAIN}.__init__", f"{PLAIN}.call"),
    models.network_cases,
    drive_model,
    shown=("state_size", "num_actions", "states"),
    advice={
        r"could not be broadcast": "Taking a sum or a maximum along an axis removes it, unless you keep it.",
        **models.ADVICE,
    },
)
REINFORCE_LOSS = Exercise(
    "reinforce_loss",
    (f"{PLAIN}.loss_func",),
    loss_cases,
    drive_loss,
    needs=(f"{PLAIN}.call",),
    shown=("actor(states)", "actions", "discounted_rewards"),
    advice=models.ADVICE,
)
BASELINE_MODEL = Exercise(
    "baseline_model",
    (f"{BASELINE}.__init__", f"{BASELINE}.call", VALUE_FUNCTION),
    baseline_cases,
    drive_baseline_model,
    needs=(f"{PLAIN}.call",),
    shown=("state_size", "num_actions", "states"),
    advice=models.ADVICE,
)
BASELINE_LOSS = Exercise(
    "baseline_loss",
    (f"{BASELINE}.loss_func",),
    loss_cases,
    drive_baseline_loss,
    needs=(f"{BASELINE}.call", VALUE_FUNCTION),
    shown=("actor(states)", "critic(states)", "actions", "discounted_rewards"),
    advice=models.ADVICE,
)

from functools import partial

from rlgrader.edits import Mistake

BEST = "action_values == action_values.max()"
POLICY = "epsilon / len(action_values) + (1 - epsilon) * best / best.sum()"
DRAW = "rng.choice(len(action_values), p=probabilities)"
policy = partial(Mistake, "epsilon_greedy")
choice = partial(Mistake, "choose_action")

MISTAKES = [
    policy(
        "first of a tie",
        {BEST: "np.arange(len(action_values)) == action_values.argmax()"},
        "You are right unless several actions tie for best: then the first takes everything. With a table of"
        " zeros, your walker would set off upwards nearly every time.",
    ),
    policy(
        "tie not shared",
        {" / best.sum()": ""},
        "When several actions tie for best, your probabilities add up to more than 1. There is only one"
        " greedy share to go round.",
    ),
    policy("worst action", {".max()": ".min()"}, "You favour the action with the lowest value."),
    policy(
        "largest in size",
        {BEST: "abs(action_values) == abs(action_values).max()"},
        "You favour the value that is furthest from 0. On the cliff, that is the fall.",
    ),
    policy(
        "epsilon reversed",
        {POLICY: "(1 - epsilon) / len(action_values) + epsilon * best / best.sum()"},
        "Your policy is greedy with probability epsilon. Epsilon is how often it explores.",
    ),
    policy(
        "epsilon not shared",
        {"epsilon / len(action_values)": "epsilon"},
        "Every action gets the whole of epsilon, so your probabilities add up to more than 1.",
    ),
    policy(
        "four actions assumed", {"len(action_values)": "4"}, "You are right only when there are four actions."
    ),
    policy(
        "best misses its exploring share",
        {POLICY: "np.where(best, (1 - epsilon) / best.sum(), epsilon / len(best))"},
        "Your probabilities add up to less than 1. An agent that picks at random sometimes picks the best"
        " action too.",
    ),
    policy(
        "explores only the others",
        {
            POLICY: "np.where(best, (1 - epsilon * (~best).any()) / best.sum(), epsilon / max(1, (~best).sum()))"
        },
        "You explore only among the actions that are not best. Some texts do, but here the random pick is"
        " among all of them.",
    ),
    choice(
        "never explores",
        {DRAW: "probabilities.argmax()"},
        "You always take the likeliest action, so the agent never explores. The action has to be drawn.",
    ),
    choice(
        "always explores",
        {", p=probabilities": ""},
        "All actions are equally likely in your draws, whatever their values.",
    ),
    choice(
        "value for action",
        {"choice(len(action_values)": "choice(action_values"},
        "You return something other than one whole number. The environment needs the number of the action,"
        " and not its value or an array.",
    ),
    choice(
        "epsilon fixed",
        {"(action_values, epsilon)": "(action_values, 0.1)"},
        "You explore about a tenth of the time, whatever `epsilon` is.",
    ),
    choice(
        "epsilon reversed",
        {"(action_values, epsilon)": "(action_values, 1 - epsilon)"},
        "You explore when you should be greedy, and are greedy when you should explore.",
    ),
    choice(
        "first of a tie",
        {DRAW: "rng.integers(len(action_values)) if rng.random() < epsilon else action_values.argmax()"},
        "When several actions tie for best, you always take the first. They should be equally likely.",
    ),
]

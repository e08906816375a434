from rlgrader.edits import Mistake

ROW_MAXIMUM = "action_values.max(axis=1, keepdims=True)"
NORMALISED = "preferences / preferences.sum(axis=1, keepdims=True)"
POLICY = "softmax(next_q, tau)"
MASKED = "rewards + discount * (1 - terminals) * next_values"
STEP = "network.set_weights(optimizer.update_weights(network.get_weights(), td_update))"
DOWN_COLUMNS = (
    "Your columns add up to 1, and your rows do not. One distribution is over the actions of one state."
)
COLUMN_AND_ROW = (
    "Your result has two axes. Somewhere a (B, 1) array meets a (B,) one, and NumPy pairs every row with"
    " every other."
)
FROZEN_CHANGED = (
    "`current_q` has changed. It supplies the targets, which must hold still: only one of the two networks"
    " learns."
)

SOFTMAX = [
    Mistake(
        "softmax",
        "no shift",
        {f" - {ROW_MAXIMUM}": ""},
        "Your formula is right, but it overflows when values are large next to tau. What can you subtract"
        " without changing the result?",
    ),
    Mistake(
        "softmax",
        "one maximum for the batch",
        {ROW_MAXIMUM: "action_values.max()"},
        "A row that lies far below another becomes 0 / 0. Does each state get a shift of its own?",
    ),
    Mistake(
        "softmax",
        "shift not divided by tau",
        {
            f"action_values - {ROW_MAXIMUM}": f"action_values / tau - {ROW_MAXIMUM}",
            "shifted / tau": "shifted",
        },
        "It still overflows when tau is small. Your values are divided by tau, but is the maximum that you"
        " subtract on that scale too?",
    ),
    Mistake(
        "softmax",
        "tau ignored",
        {"shifted / tau": "shifted"},
        "Your probabilities are the same at every temperature. Where does tau come in?",
    ),
    Mistake(
        "softmax",
        "tau multiplied",
        {"shifted / tau": "shifted * tau"},
        "Your policy gets greedier as tau grows. A higher temperature should make the actions more alike.",
    ),
    Mistake(
        "softmax",
        "normalised down columns",
        {"preferences.sum(axis=1": "preferences.sum(axis=0"},
        DOWN_COLUMNS,
    ),
    Mistake(
        "softmax",
        "normalised down columns",
        {"sum(axis=1": "sum(axis=0", "max(axis=1": "max(axis=0"},
        DOWN_COLUMNS,
    ),
    Mistake(
        "softmax",
        "normalised over the batch",
        {"preferences.sum(axis=1, keepdims=True)": "preferences.sum()"},
        "One state alone is right, but in a batch all of your rows add up to 1 together. Each should on its"
        " own.",
    ),
    Mistake(
        "softmax",
        "batch axis squeezed",
        {NORMALISED: f"({NORMALISED}).squeeze()"},
        "Your numbers are right, but an axis of length 1 disappears. The result is (B, A) even for a single"
        " state.",
    ),
    Mistake(
        "softmax",
        "caller's array changed",
        {"shifted = action_values - ": "action_values -= ", "shifted / tau": "action_values / tau"},
        "Your probabilities are right, but you change the array that was passed in, and the TD error needs"
        " those"
        " values afterwards. Operators such as `-=` work in place.",
    ),
]

TD_ERROR = [
    Mistake(
        "td_error",
        "estimate from the frozen network",
        {"network.get_action_values(states)": "current_q.get_action_values(states)"},
        "Your targets are right, but Q(s, a) comes from the frozen network, so learning could never shrink"
        " this error. Which network is being corrected?",
    ),
    Mistake(
        "td_error",
        "next values from the live network",
        {"current_q.get_action_values(next_states)": "network.get_action_values(next_states)"},
        "Your targets come from the live network, so they move with every update. What is the other network"
        " for?",
    ),
    Mistake(
        "td_error",
        "policy from the live network",
        {POLICY: "softmax(network.get_action_values(next_states), tau)"},
        "The next values are frozen, but the probabilities that weigh them come from the live network. All"
        " of the target should hold still.",
    ),
    Mistake(
        "td_error",
        "next values at the old states",
        {"current_q.get_action_values(next_states)": "current_q.get_action_values(states)"},
        "Your target looks at the state that the agent left. It should look one step ahead.",
    ),
    Mistake(
        "td_error",
        "mask missing",
        {" * (1 - terminals)": ""},
        "Your values are right except where the episode ended. What is the value of a terminal state?",
    ),
    Mistake(
        "td_error",
        "mask inverted",
        {"(1 - terminals)": "terminals"},
        "You count the future only where the episode ended, and drop it everywhere else. What does a 1 in"
        " `terminals` mean?",
    ),
    Mistake(
        "td_error",
        "mask on the reward",
        {MASKED: "(rewards + discount * next_values) * (1 - terminals)"},
        "Where the episode ended, you drop the reward along with the future. That reward is the crash or the"
        " landing!",
    ),
    Mistake(
        "td_error",
        "max for the expectation",
        {f"({POLICY} * next_q).sum(axis=1)": "next_q.max(axis=1)"},
        "That is Q-learning's target, which assumes the best next action. Expected Sarsa weighs every action"
        " by how likely it is.",
    ),
    Mistake(
        "td_error",
        "mean for the sum",
        {"* next_q).sum(axis=1)": "* next_q).mean(axis=1)"},
        "The next state's value is A times too small. The probabilities already add up to 1, so the"
        " averaging is done.",
    ),
    Mistake(
        "td_error",
        "tau not passed on",
        {POLICY: "softmax(next_q)"},
        "Your target uses a policy at temperature 1, whatever `tau` is. It should be the policy that the"
        " agent follows.",
    ),
    Mistake(
        "td_error",
        "discount missing",
        {"discount * ": ""},
        "The future counts in full in your target, whatever `discount` is.",
    ),
    Mistake(
        "td_error",
        "sign reversed",
        {"targets - estimates": "estimates - targets"},
        "Every error has the right size and the wrong sign. It should be positive when things went better"
        " than expected.",
    ),
    Mistake(
        "td_error",
        "column against row",
        {"* next_q).sum(axis=1)": "* next_q).sum(axis=1, keepdims=True)"},
        COLUMN_AND_ROW,
    ),
    Mistake(
        "td_error",
        "column against row",
        {"targets - estimates": "targets[:, None] - estimates"},
        COLUMN_AND_ROW,
    ),
    Mistake(
        "td_error",
        "column against row",
        {"targets - estimates": "targets - estimates[:, None]"},
        COLUMN_AND_ROW,
    ),
    Mistake(
        "td_error",
        "whole columns picked",
        {"[np.arange(len(actions)), actions]": "[:, actions]"},
        "Your result is (B, B): you pick every action's column in every row. Each row needs only its own"
        " action.",
    ),
]

OPTIMIZE_NETWORK = [
    Mistake(
        "optimize_network",
        "gradient at the next states",
        {"get_TD_update(states": "get_TD_update(next_states"},
        "You adjust the values of the next states. Whose estimate did the TD error find fault with?",
    ),
    Mistake(
        "optimize_network",
        "gradient from the frozen network",
        {"network.get_TD_update": "current_q.get_TD_update"},
        "Your gradient is that of the frozen network. It must belong to the weights that are about to"
        " change.",
    ),
    Mistake(
        "optimize_network",
        "error in every action",
        {"delta_mat[np.arange(len(actions)), actions] = errors": "delta_mat[:] = errors[:, None]"},
        "Each error moves the values of all actions. A transition is evidence about only one of them.",
    ),
    Mistake(
        "optimize_network",
        "errors in whole columns",
        {"delta_mat[np.arange(len(actions)), actions]": "delta_mat[:, actions]"},
        "One transition alone is right, but in a batch each error fills a whole column of `delta_mat`. It"
        " belongs in one row.",
    ),
    Mistake(
        "optimize_network",
        "network unchanged",
        {STEP: "optimizer.update_weights(network.get_weights(), td_update)"},
        "`network` has the same weights afterwards. If you compute new ones, where do they go?",
    ),
    Mistake(
        "optimize_network",
        "frozen network changed",
        {STEP: f"{STEP}\n    current_q.set_weights(network.weights)"},
        FROZEN_CHANGED,
    ),
    Mistake(
        "optimize_network",
        "frozen network changed",
        {"network.set_weights(": "current_q.set_weights("},
        FROZEN_CHANGED,
    ),
    Mistake(
        "optimize_network",
        "networks swapped",
        {"terminals, network, current_q, tau)": "terminals, current_q, network, tau)"},
        "Your TD errors treat the live network as the frozen one, and the other way round. Check the order"
        " of the arguments.",
    ),
]

MISTAKES = [*SOFTMAX, *TD_ERROR, *OPTIMIZE_NETWORK]

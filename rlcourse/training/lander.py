"""What is known about the lander that helps an agent to learn it."""

import numpy as np

from rlcourse.experiments.policies import Mirror

LANDER_ID = "LunarLander-v3"
# A state is x, y, their velocities, the angle, its velocity, and whether each leg is down.
# Each scale is roughly one over the number's spread, so that all of them reach a network at about the same size.
STATE_SCALES = {LANDER_ID: np.array([3, 2, 2, 2, 4, 3, 1, 1], np.float32)}
# In the mirror x and the angle change their signs, and the legs and the side engines change places.
MIRRORS = {
    LANDER_ID: Mirror(
        side=np.eye(8, dtype=np.float32)[4],  # The angle, which is negative when it leans to the right.
        states=np.diag(np.array([-1, 1, -1, 1, -1, -1, 1, 1], np.float32))[[0, 1, 2, 3, 4, 5, 7, 6]],
        actions=np.array([0, 3, 2, 1]),
    )
}

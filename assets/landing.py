"""Makes the README's animation, with the first assignment's solution and default settings.

python assets/landing.py
"""

from pathlib import Path

from rlcourse.course import Course
from rlcourse.experiments.animation import record
from rlgrader.demo.sample_class import ASSIGNMENT, train_lander

if __name__ == "__main__":
    run = train_lander(Course.find().assignment(ASSIGNMENT))
    animation, total = record(run.policy, run.env_id)
    Path(__file__).with_suffix(".gif").write_bytes(animation)
    print(f"The episode's return is {total:.0f}.")

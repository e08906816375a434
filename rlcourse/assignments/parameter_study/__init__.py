"""02: which setting is really better?"""

from rlcourse.checks.declaration import Declaration
from rlcourse.experiments.reference_curves import ReferenceCurves
from rlcourse.training.expected_sarsa import EXPECTED_SARSA
from rlcourse.training.expected_sarsa_settings import STUDY

from .loops import RUN_STUDY, TUNE
from .summaries import BEST_SETTING, BOOTSTRAP_INTERVAL, IQM, PERFORMANCE

GRID = {"tau": [0.3, 1.0, 3.0, 10.0], "step_size": [0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032]}
DECLARATION = Declaration(
    exercises=(RUN_STUDY, PERFORMANCE, IQM, BOOTSTRAP_INTERVAL, BEST_SETTING, TUNE),
    curves=(ReferenceCurves("study", EXPECTED_SARSA, 10, STUDY, grid=GRID),),
)

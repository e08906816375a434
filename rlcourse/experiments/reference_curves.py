"""The reference curves that ship with the course. Assignments declare them, and `rlgrader curves` makes them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rlcourse.errors import CourseError
from rlcourse.experiments.algorithm import Algorithm
from rlcourse.experiments.run import Run
from rlcourse.experiments.sweeps.results import Sweep, as_json
from rlcourse.paths import course_root, curves_folder


@dataclass(frozen=True)
class ReferenceCurves:
    """Runs of the course's own solutions. A student's run with the same settings is drawn over their band."""

    name: str
    algorithm: Algorithm
    runs: int
    settings: Any = None  # None stands for the algorithm's own.
    env_id: str = ""  # Left out: the algorithm's default.
    grid: Mapping[str, list[Any]] = field(default_factory=dict)  # Settings to vary.


def reference_names() -> list[str]:
    return sorted(path.stem for path in curves_folder(course_root()).glob("*.npz"))


def reference(name: str) -> Sweep:
    """Returns of runs that were made with the course's own solutions, such as "lander" or "study"."""
    if name not in (names := reference_names()):
        raise CourseError(f"There are no reference curves called {name!r}: choose from {', '.join(names)}.")
    return Sweep.read(curves_folder(course_root()) / f"{name}.npz")


def reference_for(run: Run) -> Sweep | None:
    """The reference runs that differ from this one only in their seed and length, if there are any."""
    for one in map(reference, reference_names()):
        same_kind = one.about["env_id"] == run.env_id and one.about.get("algorithm") in (run.algorithms or ())
        if same_kind and not one.grid and comparable(one.about["settings"]) == comparable(run.settings):
            return one
    return None


def comparable(settings: Mapping[str, Any]) -> Any:
    kept = {name: value for name, value in settings.items() if name not in ("seed", "episodes")}
    return json.loads(json.dumps(kept, default=as_json))  # As a file gives them back: tuples become lists.

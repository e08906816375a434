"""Fixtures: the cases of an assignment, with the outcomes of right and of mistaken code.

On disk they are an `.npz` of three arrays and no pickle: `format`, `numbers` (every array, end to end)
and `index` (JSON that says which numbers are which). Thousands of tiny members would load far more slowly.
"""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rlcourse.checks.declaration import Case
from rlcourse.checks.outcome import Outcome
from rlcourse.errors import CourseError
from rlcourse.storage import npz_bytes, open_npz

FORMAT = 2


@dataclass(frozen=True)
class KnownMistake:
    name: str
    message: str
    outcomes: list[Outcome]


@dataclass(frozen=True)
class AnswerKey:
    """The answer key of one exercise."""

    cases: list[Case]
    accepted: list[list[Outcome]]  # One list for each convention. One of them must fit every case.
    mistakes: list[KnownMistake]


@dataclass(frozen=True)
class Fixtures:
    fingerprint: str  # Of the solutions, declaration, mistakes and seed that these were built from.
    points: dict[str, float]  # Of each test cell, in notebook order.
    manual_points: float
    keys: dict[str, AnswerKey]
    plain_tests: dict[str, str]  # The code of test cells that have no declared exercise.
    episode_seed: int  # Of the first episode that trained agents play.
    substitutes: dict[str, str]  # Hidden fixtures only: the course's code, to replace a failed definition.
    made_by: str = ""  # Hidden fixtures only: a digest of the course's code that ran the cases.

    def to_bytes(self) -> bytes:
        numbers: list[float] = []

        def set_aside(value: np.ndarray | np.generic) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            start = len(numbers)
            numbers.extend(value.ravel().tolist())
            return {"@": [start, value.shape, value.dtype.name]}

        index = json.dumps(asdict(self), default=set_aside)
        return npz_bytes(FORMAT, index=np.bytes_(index), numbers=np.array(numbers, float))

    @classmethod
    def read(cls, path: Path) -> "Fixtures":
        if not path.exists():
            raise CourseError(f"{path} is missing: run `rlgrader build` in the course folder.")
        content = path.read_bytes()
        with open_npz(content, FORMAT, lambda problem: f"{path} {problem}: run `rlgrader build`.") as file:
            index, numbers = file["index"].item(), file["numbers"]

        def restore(node: dict[str, Any]) -> Any:
            if "@" not in node:
                return node
            start, shape, dtype = node["@"]
            return numbers[start : start + math.prod(shape)].reshape(shape).astype(dtype)

        fields = json.loads(index, object_hook=restore)
        fields.setdefault("substitutes", fields.pop("references", {}))  # Their name in format 1.
        return cls(**{**fields, "keys": {name: read_key(key) for name, key in fields["keys"].items()}})


def read_key(key: dict[str, Any]) -> AnswerKey:
    def outcomes(nodes: list[dict[str, Any]]) -> list[Outcome]:
        return [Outcome(**node) for node in nodes]

    mistakes = [KnownMistake(**{**node, "outcomes": outcomes(node["outcomes"])}) for node in key["mistakes"]]
    return AnswerKey(key["cases"], [outcomes(nodes) for nodes in key["accepted"]], mistakes)

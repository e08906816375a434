"""Messages between the judge and the process that runs student code: lines of JSON, never pickles.

The worker runs the notebook, reports each statement, and pauses at each check and at the end. There the judge
has it run cases, and then tells it to go on.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any, Literal

import numpy as np

from rlcourse.checks.declaration import Case
from rlcourse.checks.outcome import Outcome
from rlcourse.notebooks.notebook import Cell
from rlcourse.notebooks.plan import ExecutionPlan

MAX_MESSAGE = 16 * 2**20
DTYPES = {"b": bool, "i": np.int64, "u": np.int64, "f": np.float64}
Substitutes = Mapping[str, str]  # The course's code to run in the place of each named definition.


@dataclass(frozen=True)
class Job:
    plan: ExecutionPlan
    modules: Mapping[str, bytes]  # The student's own files, by path.
    substitutes: Substitutes


@dataclass(frozen=True)
class RunCases:
    exercise: str
    cases: Sequence[Case]


@dataclass(frozen=True)
class GoOn:
    pass


@dataclass(frozen=True)
class Ready:
    pid: int


@dataclass(frozen=True)
class CannotStart:
    reason: str


@dataclass(frozen=True)
class Started:
    statement: str
    cell: int
    imports: bool


@dataclass(frozen=True)
class PassedOver:
    statement: str
    cell: int
    why: Literal["slow", "skipped", "failed"]  # "skipped" if it would have trained or drawn.
    error: str = ""  # The exception's type.


@dataclass(frozen=True)
class Paused:
    check: str  # Empty at the end of the notebook.


@dataclass(frozen=True)
class Outcomes:
    outcomes: Sequence[Outcome]


Request = Job | RunCases | GoOn
Reply = Ready | CannotStart | Started | PassedOver | Paused | Outcomes
RECORDS = {kind.__name__: kind for kind in (*Request.__args__, *Reply.__args__, ExecutionPlan, Cell, Outcome)}


def send(stream: IO[bytes], message: Request | Reply) -> None:
    stream.write(json.dumps(message, default=encode).encode() + b"\n")
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """Student code can write to the worker's pipe, so the fields of a reply may hold anything."""
    line = stream.readline(MAX_MESSAGE)
    if len(line) < MAX_MESSAGE and not line.endswith(b"\n"):  # The sender died before the line's end.
        raise EOFError
    return json.loads(line, object_hook=decode)


def encode(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"@": [value.astype(DTYPES[value.dtype.kind]).tobytes().hex(), value.shape, value.dtype.kind]}
    if isinstance(value, bytes):
        return {"@bytes": value.hex()}
    if isinstance(value, np.generic):
        return value.item()
    return {"@record": type(value).__name__, **vars(value)}


def decode(node: dict[str, Any]) -> Any:
    if "@record" in node:
        return RECORDS[node.pop("@record")](**node)
    if "@bytes" in node:
        return bytes.fromhex(node["@bytes"])
    if "@" in node:
        numbers, shape, kind = node["@"]
        return np.frombuffer(bytearray.fromhex(numbers), DTYPES[kind]).reshape(shape)
    return node

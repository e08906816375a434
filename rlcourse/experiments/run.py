"""A training run, and its `.npz` file."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rlcourse.autodiff.parameters import Weights
from rlcourse.errors import CourseError
from rlcourse.experiments.policies import KINDS, Greedy, Policy, read_layers
from rlcourse.experiments.task import RETURN
from rlcourse.storage import npz_bytes, open_npz

FORMAT = 3
MAX_RESULT_BYTES = 16 * 2**20  # Packed or unpacked.
MAX_PARAMETERS = 300_000
MAX_ARRAYS = 64


@dataclass(frozen=True, repr=False)
class Run:
    env_id: str
    policy: Policy
    returns: np.ndarray  # The metric of each training episode.
    steps: np.ndarray  # Simulator steps taken by the end of each episode.
    settings: dict[str, Any] = field(default_factory=dict)
    snapshots: dict[str, Policy] = field(default_factory=dict)  # Earlier policies, by caption.
    # The one that made it. A file of format 1 may leave a choice, or not tell at all.
    algorithms: tuple[str, ...] | None = ()
    metric: str = RETURN.name

    def __repr__(self) -> str:
        return f"<Run on {self.env_id}: {len(self.returns)} episodes>"

    @property
    def weights(self) -> Weights:
        """Of the policy's network."""
        return read_layers(self.policy.to_arrays())

    def to_bytes(self) -> bytes:
        snapshots = {f"snapshot{i}": one for i, one in enumerate(self.snapshots.values())}
        arrays = {
            f"{prefix}_{name}": np.asarray(array, np.float32)
            for prefix, policy in {"final": self.policy, **snapshots}.items()
            for name, array in policy.to_arrays().items()
        }
        about = {name: getattr(self, name) for name in ("env_id", "settings", "algorithms", "metric")}
        about |= {"snapshots": list(self.snapshots), "policy": self.policy.kind}
        arrays |= {"returns": self.returns, "steps": self.steps}
        return npz_bytes(FORMAT, about=json.dumps(about, default=str), **arrays)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Run":
        """Read a file that anybody may have written. Errors finish the sentence "The saved result ..."."""
        too_large = CourseError(f"is over {MAX_RESULT_BYTES >> 20} MB")
        if len(content) > MAX_RESULT_BYTES:
            raise too_large
        with open_npz(content, FORMAT) as file:
            if sum(member.file_size for member in file.zip.infolist()) > MAX_RESULT_BYTES:
                raise too_large
            about = json.loads(file["about"].item())
            algorithms = algorithms_of_format_1(about) if file["format"] == 1 else about["algorithms"]
            kind, captions = KINDS[about.get("policy", Greedy.kind)], about["snapshots"][:8]
            return cls(
                str(about["env_id"]),
                read_policy(file, "final_", kind),
                file["returns"].astype(float).ravel(),
                file["steps"].astype(float).ravel(),
                dict(about["settings"]),
                {str(name): read_policy(file, f"snapshot{i}_", kind) for i, name in enumerate(captions)},
                None if algorithms is None else tuple(map(str, algorithms)),
                str(about.get("metric", RETURN.name)),
            )


def algorithms_of_format_1(about: dict[str, Any]) -> tuple[str, ...] | None:
    """It names none, but each training loop has a setting of its own."""
    if "tau" in about["settings"]:
        return ("expected-sarsa",)
    if "clip_range" in about["settings"]:
        return ("ppo",)
    if "final_epsilon" in about["settings"]:
        return ("reinforce", "reinforce-baseline") if about.get("policy") == "sampled" else ("dqn",)
    return None


def read_policy(file: Any, prefix: str, kind: type[Policy]) -> Policy:
    names = [name for name in file if name.startswith(prefix)][:MAX_ARRAYS]
    arrays = {name.removeprefix(prefix): file[name].astype(np.float32, casting="same_kind") for name in names}
    if sum(array.size for array in arrays.values()) > MAX_PARAMETERS:
        raise CourseError(f"holds a policy of more than {MAX_PARAMETERS:,} parameters")
    return kind.from_arrays(arrays)

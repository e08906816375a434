"""A training run, and how it is stored: as an `.npz` file, and inside a notebook's output."""

import base64
import binascii
import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, pairwise, takewhile
from typing import Any

import numpy as np

from rlcourse.checks.declaration import Policy
from rlcourse.errors import CourseError
from rlcourse.perceptron import Weights

FORMAT = 2
RESULTS_FOLDER = "results"
MAX_RESULT_BYTES = 16 * 2**20  # Packed or unpacked.
MAX_PARAMETERS = 300_000
MAX_LAYERS = 8
LINK = '<a download="{name}.npz" href="data:application/x-rlcourse-result;base64,{data}">{name}.npz</a>'
EMBEDDED = re.compile(r'download="(\w+)\.npz" href="data:application/x-rlcourse-result;base64,([\w+/=]+)"')


@dataclass(frozen=True, repr=False)
class Run:
    env_id: str
    weights: Weights  # The network that is graded, with one output for each action.
    returns: np.ndarray  # Of each training episode.
    steps: np.ndarray  # Environment steps taken by the end of each episode.
    settings: dict[str, Any] = field(default_factory=dict)
    snapshots: dict[str, Weights] = field(default_factory=dict)  # Earlier networks, by caption.
    policy: Policy = "greedy"  # How to animate it. Grading follows the declaration instead.
    # The one that made it. A file of format 1 may leave a choice, or not tell at all.
    algorithms: tuple[str, ...] | None = ()

    def __repr__(self) -> str:
        return f"<Run on {self.env_id}: {len(self.returns)} episodes>"

    def to_bytes(self) -> bytes:
        networks = {
            "final": self.weights,
            **{f"snapshot{i}": w for i, w in enumerate(self.snapshots.values())},
        }
        arrays: dict[str, Any] = {
            f"{network}_{key}{index}": np.asarray(layer[key], np.float32)
            for network, weights in networks.items()
            for index, layer in enumerate(weights)
            for key in ("W", "b")
        }
        about = {
            "env_id": self.env_id,
            "settings": self.settings,
            "snapshots": list(self.snapshots),
            "policy": self.policy,
            "algorithms": self.algorithms,
        }
        file = io.BytesIO()
        np.savez_compressed(
            file,
            format=FORMAT,
            about=json.dumps(about, default=str),
            returns=self.returns,
            steps=self.steps,
            **arrays,
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Run":
        """Read a file that anybody may have written. Errors finish the sentence "The saved result ..."."""
        try:
            members = zipfile.ZipFile(io.BytesIO(content)).infolist()
            if max(len(content), sum(member.file_size for member in members)) > MAX_RESULT_BYTES:
                raise CourseError(f"is over {MAX_RESULT_BYTES >> 20} MB")
            with np.load(io.BytesIO(content)) as file:
                if file["format"] not in (1, FORMAT):
                    raise CourseError("was saved by a newer version of rlcourse")
                about = json.loads(file["about"].item())
                algorithms = algorithms_of_format_1(about) if file["format"] == 1 else about["algorithms"]
                snapshots = {
                    str(name): read_weights(file, f"snapshot{i}")
                    for i, name in enumerate(about["snapshots"][:8])
                }
                curve = (file[name].astype(float).ravel() for name in ("returns", "steps"))
                return cls(
                    str(about["env_id"]),
                    read_weights(file, "final"),
                    next(curve),
                    next(curve),
                    dict(about["settings"]),
                    snapshots,
                    "sampled" if about.get("policy") == "sampled" else "greedy",
                    None if algorithms is None else tuple(map(str, algorithms)),
                )
        except CourseError:
            raise
        except Exception:  # zipfile, zlib, NumPy and json each have their own ways to fail.
            raise CourseError("is cut off, or is not a file that the experiment cell wrote") from None


def algorithms_of_format_1(about: dict[str, Any]) -> tuple[str, ...] | None:
    """It names none, but each training loop has a setting of its own."""
    if "tau" in about["settings"]:
        return ("expected-sarsa",)
    if "clip_range" in about["settings"]:
        return ("ppo",)
    if "final_epsilon" in about["settings"]:
        return ("reinforce", "reinforce-baseline") if about.get("policy") == "sampled" else ("dqn",)
    return None


def read_weights(file: Any, network: str) -> Weights:
    indices = list(takewhile(lambda index: f"{network}_W{index}" in file, count()))
    if not 0 < len(indices) <= MAX_LAYERS:
        raise CourseError(f"does not hold a network of 1 to {MAX_LAYERS} layers")
    weights = [{key: file[f"{network}_{key}{index}"] for key in ("W", "b")} for index in indices]
    if sum(array.size for layer in weights for array in layer.values()) > MAX_PARAMETERS:
        raise CourseError(f"holds a network of more than {MAX_PARAMETERS:,} parameters")
    shaped = all(layer["W"].ndim == 2 and layer["b"].shape == (1, layer["W"].shape[1]) for layer in weights)
    if not shaped or any(one["W"].shape[1] != other["W"].shape[0] for one, other in pairwise(weights)):
        raise CourseError("holds layers whose shapes do not fit together")
    return [
        {key: array.astype(np.float32, casting="same_kind") for key, array in layer.items()}
        for layer in weights
    ]


def embed(name: str, content: bytes) -> str:
    """A download link that carries the whole file. Every notebook editor keeps HTML output when it saves."""
    return LINK.format(name=name, data=base64.b64encode(content).decode())


def find_embedded(html: str) -> Iterator[tuple[str, bytes]]:
    for name, data in EMBEDDED.findall(html):
        with suppress(binascii.Error, ValueError):
            yield name, base64.b64decode(data)

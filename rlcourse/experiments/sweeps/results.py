"""What a sweep found, and its `.npz` file. It holds returns, and never weights."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from rlcourse.storage import npz_bytes, open_npz, write_atomically

FORMAT = 1


@dataclass(frozen=True, repr=False)
class Sweep:
    grid: dict[str, list[Any]]  # The values of each setting that was varied: one axis each, in this order.
    seeds: list[int]
    returns: np.ndarray  # (*settings, runs, episodes). A run that is shorter than the longest ends in NaN.
    diverged: np.ndarray  # (*settings, runs): whether the run's numbers became infinite or NaN.
    about: dict[str, Any] = field(default_factory=dict)  # How it was made.

    def __repr__(self) -> str:
        axes = "".join(f"{len(values)} {name} x " for name, values in self.grid.items())
        episodes = self.returns.shape[-1]
        return (
            f"<Sweep of {axes}{len(self.seeds)} runs x {episodes} episodes, {self.diverged.sum()} diverged>"
        )

    def write(self, path: Path) -> None:
        about = json.dumps({"grid": self.grid, "seeds": self.seeds, "about": self.about}, default=as_json)
        returns = self.returns.astype(np.float32)
        write_atomically(Path(path), npz_bytes(FORMAT, about=about, returns=returns, diverged=self.diverged))

    @classmethod
    def read(cls, path: Path) -> "Sweep":
        with open_npz(Path(path).read_bytes(), FORMAT, lambda problem: f"{path} {problem}.") as file:
            about = json.loads(file["about"].item())
            return cls(**about, returns=file["returns"].astype(float), diverged=file["diverged"])


def as_json(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)

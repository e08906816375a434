"""Keeping a student's trained agents, so that the best one is never lost.

A run is kept in this process, on disk beside the notebook, and in the notebook's outputs. Any one is enough.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path

from rlcourse.checks.declaration import TrainedResult
from rlcourse.errors import CourseError
from rlcourse.experiments.run import MAX_RESULT_BYTES
from rlcourse.paths import RESULTS_FOLDER
from rlcourse.scoring.trained_results import mean_of
from rlcourse.storage import read_at_most, unused_path, write_atomically

SEEDS = range(1, 10**9)
# Both are keyed by the path on disk. They are global so as to survive when the `Lesson` cell is run again.
in_memory: dict[Path, list[bytes]] = defaultdict(list)
drawn_seeds: dict[Path, int] = {}


@dataclass(frozen=True)
class ResultStore:
    folder: Path  # The notebook's.
    first_seed: int  # Of the episodes by which runs are compared.

    def path_of(self, file: str) -> Path:
        return self.folder / RESULTS_FOLDER / f"{file}.npz"

    def remember(self, copies: Iterable[tuple[str, bytes]]) -> None:
        for file, content in copies:
            if content not in in_memory[self.path_of(file)]:
                in_memory[self.path_of(file)].append(content)

    def copies_of(self, file: str) -> list[bytes]:
        with suppress(OSError):
            self.remember([(file, read_at_most(self.path_of(file), MAX_RESULT_BYTES))])
        return list(in_memory[self.path_of(file)])

    def place_on_scale(self, result: TrainedResult, content: bytes) -> float:
        with suppress(CourseError):
            return result.place_on_scale(mean_of(result, content, self.first_seed))
        return -inf

    def best(self, result: TrainedResult) -> bytes | None:
        """The copy with the best mean. The latest wins a tie."""
        copies = self.copies_of(result.file)
        if len(copies) > 1:
            copies = [max(reversed(copies), key=lambda content: self.place_on_scale(result, content))]
            in_memory[self.path_of(result.file)] = copies
        return copies[0] if copies else None

    def keep(self, result: TrainedResult, content: bytes) -> Path:
        """Add a run, and return its file under results/history. If this raises OSError, it is still in memory."""
        self.copies_of(result.file)  # Read the file first, so that the new run is the latest copy.
        self.remember([(result.file, content)])
        path = self.path_of(result.file)
        history = path.parent / "history" / path.name
        saved = unused_path(history)
        write_atomically(saved, content)
        archived = (file.read_bytes() for file in history.parent.glob("*.npz"))
        if path.exists() and path.read_bytes() not in archived:
            write_atomically(unused_path(history), path.read_bytes())
        write_atomically(path, self.best(result) or content)
        return saved

    def own_seed(self) -> int:
        """A seed that is drawn once and kept, so that a student's runs are repeatable and differ from others'."""
        path = self.folder / RESULTS_FOLDER / "seed.txt"
        with suppress(OSError, ValueError):
            return abs(int(path.read_text("utf-8-sig")))
        seed = drawn_seeds.setdefault(path, secrets.choice(SEEDS))
        with suppress(OSError):
            write_atomically(path, f"{seed}\n".encode())
        return seed

"""Sample submissions, made from a source notebook: for the demo, and for trying out a course."""

import ast
import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from rlcourse.checks.declaration import Exercise
from rlcourse.experiments.policies import Greedy
from rlcourse.experiments.run import Run
from rlcourse.notebooks.notebook import Cell
from rlcourse.storage import write_atomically
from rlgrader.course.private import Private
from rlgrader.course.source import SOLUTION_REGION
from rlgrader.edits import Convention, Mistake, apply_edits


def solved(private: Private, *changes: Mistake | Convention) -> tuple[Cell, ...]:
    """The release's cells with the solutions written in, and then these edits made."""
    cells = private.source.written_into(private.assignment.release.cells)
    for change in changes:
        exercise = private.assignment.part(change.exercise)
        assert isinstance(exercise, Exercise)
        cells = apply_edits(cells, exercise, change.edits)
    return cells


def reworded(cells: Sequence[Cell], prefix: str) -> list[Cell]:
    """Solved cells as a student might have them: no delimiters or comments, and other names for local variables."""

    def reword(source: str) -> str:
        tree = ast.parse(source)
        for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
            names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
            local = {node.id for node in names if isinstance(node.ctx, ast.Store)}
            local -= {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
            for node in (node for node in names if node.id in local):
                node.id = prefix + node.id
        return ast.unparse(tree)

    return [replace(c, source=reword(c.source)) if SOLUTION_REGION.search(c.source) else c for c in cells]


def notebook_bytes(cells: Sequence[Cell], pictures: Mapping[str, bytes] | None = None) -> bytes:
    """`pictures` has a PNG for the output of some cells, by their ids."""
    nodes: list[dict[str, Any]] = []
    for index, cell in enumerate(cells):
        id = cell.id or f"cell-{index}"
        node: dict[str, Any] = {"cell_type": cell.kind, "id": id, "metadata": {}, "source": cell.source}
        if cell.kind == "code":
            node |= {"outputs": [], "execution_count": None}
            if pictures and cell.id in pictures:
                data = {"image/png": base64.b64encode(pictures[cell.id]).decode()}
                node["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": data}]
        nodes.append(node)
    metadata = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
    notebook = {"cells": nodes, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()


def jittered(run: Run, rng: np.random.Generator, size: float) -> Run:
    """A similar agent, without training: hidden units are shuffled, and weights get relative noise of `size`."""
    assert isinstance(run.policy, Greedy)
    weights = [
        {key: array * rng.normal(1, size, array.shape) for key, array in layer.items()}
        for layer in run.weights
    ]
    for layer, following in pairwise(weights):
        order = rng.permutation(layer["W"].shape[1])
        layer.update(W=layer["W"][:, order], b=layer["b"][:, order])
        following["W"] = following["W"][order]
    return replace(run, policy=replace(run.policy, weights=weights))


def write_submission(folder: Path, name: str, cells: Sequence[Cell], **results: bytes) -> Path:
    """Lay out a student's folder for the assignment `name`, and return the notebook's path."""
    for file, content in results.items():
        write_atomically(folder / "results" / f"{file}.npz", content)
    write_atomically(folder / f"{name}.ipynb", notebook_bytes(cells))
    return folder / f"{name}.ipynb"

"""`rlcourse update`: rewriting a saved notebook as the installed release, with the student's work in it."""

import json
from collections import Counter
from itertools import count
from pathlib import Path
from typing import Any

from rlcourse.commands.hand_in import read
from rlcourse.course import Assignment
from rlcourse.errors import CourseError
from rlcourse.notebooks.notebook import Cell, embedded_in
from rlcourse.notebooks.release_record import ReleaseRecord, stamped
from rlcourse.notebooks.updating import Carried, carry
from rlcourse.storage import unused_path, write_atomically

Node = dict[str, Any]
COURSE_FOLDERS = ("source", "release", "submitted")
ROLE = ("nbgrader", "deletable", "editable")  # The metadata that says what a cell is to the course.


def update_notebook(path: Path) -> str:
    """Update the notebook in place, and say what was done."""
    assignment, submission, content = read(path)
    root = assignment.course.root
    if root and any(path.resolve().is_relative_to(root / name) for name in COURSE_FOLDERS):
        raise CourseError(f"{path} is one of the course's own files: update a copy of it somewhere else.")
    cells, release = submission.notebook.cells, assignment.release.cells
    if ReleaseRecord.recorded_in(cells) == ReleaseRecord.of(release):
        return f"{path} is already the installed release of {assignment.name}."

    carried = carry(cells, release)
    updated = rebuilt(json.loads(content), cells, assignment, carried)
    # Not named .ipynb, so that no grader takes it for the notebook to grade.
    backup = unused_path(path.with_name(f"{path.name}.bak"))
    write_atomically(backup, content)
    write_atomically(path.resolve(), json.dumps(updated, indent=1).encode() + b"\n")

    fates = Counter(one.fate for one in carried)
    collisions = {one.cell.id for one in carried if one.fate == "collision"}
    counts = f"Cells corrected: {fates['corrected']}; added: {fates['added']}; your own, kept: {fates['own']}"
    lines = [f"Updated {path}. {counts}."]
    lines += [
        f"Cell {number} is as you left it, and the release's version is under it: compare the two."
        for number, node in enumerate(updated["cells"], 1)
        if node["id"] in collisions
    ]
    lines.append(f"The notebook as it was is in {backup}.")
    lines.append("If it is open, choose File > Reload Notebook from Disk, then restart its kernel.")
    return "\n".join(lines)


def rebuilt(mine: Node, cells: tuple[Cell, ...], assignment: Assignment, carried: list[Carried]) -> Node:
    release, notebook = assignment.release.cells, json.loads(assignment.release_path.read_bytes())
    released = {cell.id: node for cell, node in zip(release, notebook["cells"], strict=True)}

    # The output of a cell that the release has dropped may be the only copy of a trained agent.
    dropped = sorted(set(range(len(cells))) - {one.mine for one in carried})
    note = Cell("code", "# The output of this cell holds an agent that you trained.")
    with_agents = [Carried(note, "own", index) for index in dropped if embedded_in(mine["cells"][index])]
    carried = carried + with_agents

    taken = {node["id"] for node in released.values()}
    spare_ids = (name for number in count(1) if (name := f"own-{number}") not in taken)
    nodes = []
    for one, cell in zip(carried, stamped([one.cell for one in carried], release), strict=True):
        old = {} if one.mine is None else mine["cells"][one.mine]
        new = released[cell.id] if one.released else {"id": next(spare_ids)}
        nodes.append(node_of(cell, old, new))
    return {**notebook, "metadata": notebook["metadata"] | metadata_of(mine), "cells": nodes}


def node_of(cell: Cell, old: Node, new: Node) -> Node:
    """The student's outputs, attachments and settings, with the release's id and role."""
    own = {key: value for key, value in metadata_of(old).items() if key not in ROLE}
    node: Node = {"outputs": [], "execution_count": None} if cell.kind == "code" else {}
    node |= {**new, **old, "id": new["id"], "metadata": own | metadata_of(new)}
    if "attachments" in old and "attachments" in new:
        node["attachments"] = old["attachments"] | new["attachments"]
    return node | {"cell_type": cell.kind, "source": cell.source.splitlines(keepends=True)}


def metadata_of(node: Node) -> Node:
    return node["metadata"] if isinstance(node.get("metadata"), dict) else {}

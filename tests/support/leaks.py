"""Searching files, and whatever is packed inside them, for what students must not get."""

import html
import io
import json
import re
import tarfile
import zipfile
from dataclasses import dataclass, fields, is_dataclass
from functools import cache

import numpy as np

from rlcourse.notebooks.notebook import find_embedded
from rlgrader.course.source import solution_regions
from rlgrader.demo.submissions import solved
from tests.support.courses import private_of

PASSAGE = 60  # Characters, not counting spaces. Shorter runs of lines are often common idioms.
SHORTEST = 30  # A whole solution or edit of this length counts too.
RUN = 6  # Numbers in a row. Fewer, with two decimals each, would match by chance.
NUMBER = re.compile(r"-?\d+\.\d+(?:e-?\d+)?")


def squeezed(text):
    """The same, whatever the indentation, line breaks, quotes and comment signs."""
    return re.sub(r"""[\s"'#`]""", "", text)


def passages(text):
    lines = [line for line in map(squeezed, re.split(r"\n|(?<=\w\.) ", text)) if line]
    found = set()
    for start in range(len(lines)):
        passage = ""
        for line in lines[start:]:
            passage += line
            if len(passage) >= PASSAGE:
                found.add(passage)
                break
    return found or {whole for whole in ["".join(lines)] if len(whole) >= SHORTEST}


def runs(numbers):
    """Runs of numbers as they are printed or stored, leaving out whole ones, such as counts and indices."""
    numbers = np.asarray(numbers, float)
    numbers = numbers[np.abs(numbers) < 1e9]
    thousandths = np.round(numbers * 1000).astype(int)
    telling = thousandths[(thousandths % 1000 != 0) & (np.abs(thousandths) > 10)].tolist()
    return {run for run in zip(*(telling[i:] for i in range(RUN)), strict=False) if len(set(run)) >= RUN - 1}


def leaves(value):
    if is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def numbers_in(value):
    arrays = [np.ravel(leaf) for leaf in leaves(value) if isinstance(leaf, np.ndarray | float)]
    return np.concatenate([[], *arrays])


@dataclass(frozen=True)
class Secrets:
    texts: dict  # By kind.
    hidden_numbers: set


@cache
def secrets_of(name):
    private = private_of(name)
    source, hidden = private.source, private.hidden
    regions = [region for cell in source.answers.values() for region in solution_regions(cell.source)]
    lesson = squeezed("".join(cell.source for cell in source.cells))
    right = solved(private)
    edits = {
        passage
        for change in (*private.mistakes, *private.conventions)
        for text in (*change.edits.values(), *(c.source for c in solved(private, change) if c not in right))
        for passage in passages(text)
        if passage not in lesson  # What is not the solution there is wrong code that the lesson discusses.
    }
    texts = {
        "solution": {passage for region in regions for passage in passages(region)},
        "edit": edits,
        "hidden seed": {private.seed, str(hidden.episode_seed)},
    }
    # Cases that draw nothing at random are the same in both sets.
    return Secrets(texts, runs(numbers_in(hidden.keys)) - runs(numbers_in(private.assignment.public.keys)))


def unpacked(name, content):
    """Each text and each array in a file, with its path."""
    if name.endswith(".npy"):
        array = np.load(io.BytesIO(content))
        if array.dtype.kind in "SU":
            yield from unpacked(f"{name}.json", str(array.astype(str).item()).encode())
        else:
            yield name, array
    elif content.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                yield from unpacked(f"{name}/{member}", archive.read(member))
    elif name.endswith(".tar.gz"):
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                yield from unpacked(f"{name}/{member.name}", archive.extractfile(member).read())
    else:
        text = content.decode(errors="replace")
        if name.endswith((".json", ".ipynb")) and text.startswith(("{", "[")):
            text = "\n".join(map(str, leaves(json.loads(text))))
        if name.endswith(".html"):
            text = html.unescape(re.sub(r"</?\w+[^<>]*>", "", text) + text)
        yield name, text
        for file, result in find_embedded(text):
            yield from unpacked(f"{name}/{file}.npz", result)


def leaks(paths, names, handed_in=""):
    """The kind, place and text of each secret of these assignments. What a student `handed_in` is theirs."""
    files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
    assert files
    secrets, own = [secrets_of(name) for name in names], squeezed(handed_in)
    texts = [(kind, t) for one in secrets for kind, found in one.texts.items() for t in found if t not in own]
    hidden_numbers = set().union(*(one.hidden_numbers for one in secrets))
    found = {}
    for place, content in (part for file in files for part in unpacked(file.name, file.read_bytes())):
        if isinstance(content, str):
            text, content = squeezed(content), NUMBER.findall(content)
            found |= {(kind, place): secret for kind, secret in texts if secret in text}
        elif re.search(r"W\d+\.npy$", place):
            found["weights", place] = content.shape
        if shared := runs(np.ravel(content)) & hidden_numbers:
            found["hidden values", place] = min(shared)
    return found

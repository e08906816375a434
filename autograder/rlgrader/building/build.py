"""The committed outputs of a build: releases and fixtures."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rlcourse.checks.fixtures import Fixtures
from rlcourse.course import Course
from rlcourse.errors import CourseError
from rlcourse.notebooks.notebook import Notebook
from rlcourse.storage import digest_files, write_atomically
from rlgrader.building.build_cache import BuildCache
from rlgrader.building.fixtures import KeyPair, make_fixtures, make_keys
from rlgrader.building.packages import build_packages, package_paths, require_packable
from rlgrader.building.release_checks import release_problems
from rlgrader.course.private import Private, sources
from rlgrader.course.rules import FILE, Rules
from rlgrader.course.source_lint import lint_source


def build_course(course: Course, names: Sequence[str], check: bool) -> Iterator[str]:
    """Build the named assignments, or all, and say what was done. Nothing is written unless all of them build."""
    chosen, root = sources(course, names), course.root
    assert root is not None
    cache, rules = BuildCache(root), Rules.of(course)
    inputs = {one: inputs_digest(one, rules) for one in chosen}
    changed = [one for one in chosen if not cache.holds(one.assignment.name, inputs[one], outputs_of(one))]
    stale = stale_outputs(course, changed) if changed else {}
    if check:
        if stale:
            listed = ", ".join(str(path.relative_to(root)) for path in stale)
            raise CourseError(f"Stale: {listed}. Run `rlgrader build`.")
        yield "The releases and fixtures are up to date."
        return

    for path, content in stale.items():
        write_atomically(path, content)
        yield f"wrote {path.relative_to(root)}"
    for private in changed:
        cache.record(private.assignment.name, inputs[private], outputs_of(private))
        yield from advice_on_plain_tests(private)

    built = [Private(assignment) for assignment in course.assignments()]
    packed = [*course.releases.glob("*/*.ipynb"), *(one.source_path for one in built if one.source_path)]
    packed += [path for one in built for path in outputs_of(one)]
    contents = f"{digest_files(packed)} {rules.released}"
    if not cache.holds("dist/", contents, package_paths(root)):
        require_packable(course)
        yield from (f"wrote {path.relative_to(root)}" for path in build_packages(root))
        cache.record("dist/", contents, package_paths(root))
    elif not stale:
        yield "Everything is up to date."
    if names or rules.released is not None:
        held = ", ".join(one.name for one in course.assignments() if rules.releases(one.name))
        yield f"The kit holds {held or 'no assignment'}. `released`, in {FILE}, decides that."


def inputs_digest(private: Private, rules: Rules) -> str:
    return f"{digest_files(filter(None, [private.source_path]))} {rules.written.get(private.assignment.name)}"


def outputs_of(private: Private) -> list[Path]:
    return [private.assignment.release_path, private.assignment.public_path, private.hidden_path]


def advice_on_plain_tests(private: Private) -> Iterator[str]:
    for name, cell in private.source.tests.items():
        if name not in private.assignment.declaration.parts:
            yield (
                f"{private.assignment.name}: {private.source.place(cell)} is a plain test, which a student's code"
                " can read and tamper with. A declared exercise is safe from that: see docs/authoring.md."
            )


def stale_outputs(course: Course, privates: Sequence[Private]) -> dict[Path, bytes]:
    """The files that a build of these assignments would change, with their new content."""
    from joblib import Parallel, cpu_count, delayed

    jobs = []
    for private in privates:
        lint_source(private)
        for exercise in private.assignment.declaration.exercises:
            jobs.append(delayed(make_keys)(course, private.assignment.name, exercise.name))
    processes = min(len(jobs), cpu_count()) or 1
    workers = Parallel(processes, return_as="generator", pre_dispatch="all", batch_size=1)
    stale: dict[Path, bytes] = {}
    with warnings.catch_warnings(), closing(workers(jobs)) as keys:
        warnings.filterwarnings("ignore", module="joblib")  # It warns of jobs that an error cancels.
        # nbgrader takes seconds to import, so it is imported while the workers make the keys.
        from rlgrader.building.release import make_release

        for private in privates:
            release = make_release(private.assignment)
            own_keys = {one.name: next(keys) for one in private.assignment.declaration.exercises}
            stale.update(stale_files(private, release, own_keys))
    return stale


def stale_files(private: Private, release: bytes, keys: dict[str, KeyPair]) -> Iterator[tuple[Path, bytes]]:
    release_path, *fixture_paths = outputs_of(private)
    public, hidden = make_fixtures(private, keys)
    for problem in release_problems(private, Notebook.parse(release, release_path.name).cells, hidden):
        raise CourseError(f"{private.assignment.name}: {problem}.")
    if not release_path.exists() or release_path.read_bytes().splitlines() != release.splitlines():
        yield release_path, release
    for path, fresh in zip(fixture_paths, (public, hidden), strict=True):
        if not holds(path, fresh):
            yield path, fresh.to_bytes()


def holds(path: Path, fixtures: Fixtures) -> bool:
    try:
        return alike(Fixtures.read(path), fixtures)
    except CourseError:
        return False


def alike(stored: Any, fresh: Any) -> bool:
    """Equal, but for the last bits of floats, which differ between machines."""
    if is_dataclass(stored):
        return alike(vars(stored), vars(fresh))
    if isinstance(stored, dict) and isinstance(fresh, dict):
        return list(stored) == list(fresh) and all(map(alike, stored.values(), fresh.values()))
    if isinstance(stored, list):
        same_length = isinstance(fresh, list | tuple) and len(stored) == len(fresh)
        return same_length and all(map(alike, stored, fresh))
    if isinstance(stored, np.ndarray) and isinstance(fresh, np.ndarray):
        return stored.shape == fresh.shape and (
            stored.tobytes() == fresh.tobytes() or np.allclose(stored, fresh, 1e-5, 1e-6, equal_nan=True)
        )
    return not isinstance(stored, np.ndarray) and not isinstance(fresh, np.ndarray) and bool(stored == fresh)

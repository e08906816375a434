"""Finding the errors in a source notebook before they leak an answer or misgrade a class."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from rlcourse.checks.declaration import Exercise
from rlcourse.course import Assignment
from rlcourse.errors import CourseError
from rlcourse.notebooks.names import DEFINITION
from rlcourse.notebooks.notebook import DEMONSTRATION, Cell
from rlgrader.course.private import PUBLIC_SEED, Private, source_folders
from rlgrader.course.source import HIDDEN_REGION, Source, solution_regions, without_solutions

NAME = re.compile(r"[\d_]*[A-Za-z][\w-]*")
REGIONS = (("SOLUTION", "solution", "an answer"), ("HIDDEN TESTS", "grade", "a test"))
DELIMITER = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS)")
MEANT_AS_DELIMITER = re.compile(
    r"^[ \t]*[#=]+[ \t]*(begin|start|end)[ \t_]*(solution|hidden[ \t_]*test)s?[ \t#=]*$", re.I | re.M
)
GRADERS_ONLY = re.compile(r"\b(check_hidden\(|(from|import) rlgrader\b)")
CALLED = re.compile(r"""(?:lesson\.check\(|check_hidden\(lesson,)\s*["'](.*?)["']""")
LESSON = re.compile(r"""\bLesson\(\s*["'](.*?)["']""")


def lint_source(private: Private) -> None:
    checks = (in_the_folders, in_the_cells, copied_solutions, in_the_tests, in_the_declaration)
    for problem in chain.from_iterable(check(private) for check in checks):
        raise CourseError(f"{private.assignment.name}: {problem}.")


def in_the_folders(private: Private) -> Iterator[str]:
    assignment = private.assignment
    if not NAME.fullmatch(assignment.name):
        yield "name it like 07_bandits, with no spaces or dots"
    for other in (Assignment(assignment.course, path.name) for path in source_folders(assignment.course)):
        if other != assignment and other.folder == assignment.folder:
            yield f"it would share its cases with {other.name}, so their names must differ in more than the number"
    if private.seed in ("", PUBLIC_SEED):
        yield f"{private.seed_path} must hold text that students cannot guess"


def in_the_cells(private: Private) -> Iterator[str]:
    source = private.source
    ids = Counter(cell.id for cell in source.cells)
    for cell, role in source.with_roles():
        where = source.place(cell)
        if not cell.id:
            yield f"{where} has no id: copy the cells into a new notebook in JupyterLab, which gives them ids"
        if ids[cell.id] > 1:
            yield f"{where} shares its id with {source.place(next(c for c in source.cells[::-1] if c.id == cell.id))}"
        if (role.get("grade") or role.get("task")) and "points" not in role:
            yield f"{where} is graded but has no points"
        if cell.demonstration and (role.get("solution") or role.get("grade")):
            yield f"{where} is an answer or a test, so grading must not skip it: remove its tag `{DEMONSTRATION}`"
        yield from (f"{where} {problem}" for problem in in_the_delimiters(cell, role))
        if cell.kind != "code":
            continue
        if GRADERS_ONLY.search(HIDDEN_REGION.sub("", cell.source)):
            yield f"{where} uses rlgrader, which students do not have, outside a HIDDEN TESTS region"
        for name in LESSON.findall(cell.source)[:1]:
            if name not in (private.assignment.name, *private.assignment.name.split("_", 1)):
                yield f"{where} opens the lesson {name}, and not this one"
        for exercise in private.assignment.declaration.exercises:
            if exercise.is_defined_in(cell) and not role.get("solution"):
                yield f"{where} holds the answer to {exercise.name}, but is not marked as an answer cell"


def in_the_delimiters(cell: Cell, role: dict[str, Any]) -> Iterator[str]:
    for found in MEANT_AS_DELIMITER.finditer(cell.source):
        if not DELIMITER.search(found[0]):
            yield f"has `{found[0].strip()}`: delimiters are BEGIN or END, then SOLUTION or HIDDEN TESTS, in capitals"
    for region, flag, kind in REGIONS:
        delimiters = [word for word, name in DELIMITER.findall(cell.source) if name == region]
        if delimiters != ["BEGIN", "END"] * (len(delimiters) // 2):
            yield f"needs one END {region} after each BEGIN {region}"
        if delimiters and not role.get(flag):
            yield f"has a {region} region, but is not marked as {kind} cell for nbgrader"
    if "BEGIN SOLUTION" in cell.source and not all(map(str.strip, solution_regions(cell.source))):
        yield "has nothing between its delimiters, so its solution is outside them"


def copied_solutions(private: Private) -> Iterator[str]:
    """Find solutions that also stand in a draft, a comment or a hint. One-line solutions could match by chance."""
    source = private.source
    shown = [(cell, bare(text)) for cell, text in released_texts(source)]
    for answer in source.answers.values():
        for solution in map(bare, solution_regions(answer.source)):
            for cell, text in shown:
                if solution.count("\n") > 1 and solution in text:
                    yield f"{source.place(cell)} shows the solution of {source.place(answer)} outside its delimiters"


def released_texts(source: Source) -> Iterator[tuple[Cell, str]]:
    for cell in source.cells:
        text = without_solutions(cell.source) if cell.id in source.answers else cell.source
        yield cell, HIDDEN_REGION.sub("", text)


def bare(text: str) -> str:
    """The text without indentation, blank lines, or the signs that start comments and quotations."""
    lines = (line.strip(" \t#>") for line in text.split("\n"))
    return "".join(f"{line}\n" for line in lines if line)


def in_the_tests(private: Private) -> Iterator[str]:
    source, parts = private.source, private.assignment.declaration.parts
    for name, part in parts.items():
        if name not in source.tests:
            answers = [c for c in source.cells if isinstance(part, Exercise) and part.is_defined_in(c)]
            under = f" under {source.place(answers[-1])}" if answers else ""
            yield f"{name} is declared, but has no test cell: add one with that id{under}, or drop the declaration"
    for name, cell in source.tests.items():
        called = CALLED.findall(cell.source)
        if name not in parts and called:
            yield f"{source.place(cell)} calls `lesson.check`, but no exercise is declared under its id"
        if name in parts and (others := [other for other in called if other != name]):
            yield f"{source.place(cell)} checks {others[0]}, and not the exercise that its id names"
        if name in parts and re.search(r"^\s*assert\b", cell.source, re.M):
            yield f"{source.place(cell)} is graded by its declaration: move its `assert` to a test cell of its own"


def in_the_declaration(private: Private) -> Iterator[str]:
    declaration = private.assignment.declaration
    names = Counter(part.name for parts in (declaration.exercises, declaration.results) for part in parts)
    yield from (f"{name} is declared twice" for name, count in names.items() if count > 1)
    earlier: set[str] = set()
    for exercise in declaration.exercises:
        for name in exercise.needs:
            if name not in earlier:
                yield f"{exercise.name} needs {name}, which no earlier exercise defines"
            if name.endswith(".__init__"):
                yield f"{exercise.name} needs a constructor: have its driver set the object's state instead"
        earlier.update(exercise.defines)
    for result in declaration.results:
        try:
            result.algorithm.policy.require_spaces(result.task.example)
        except CourseError as problem:
            yield (
                f"{result.name} cannot be played without the notebook: register its environment in the declaration,"
                f" if it is your own. {str(problem).removesuffix('.')}"
            )
        if result.no_points_at == result.full_points_at:
            yield f"the scale of {result.name} has no length"
    code = "\n".join(cell.source for cell in private.source.graded_code)
    exercises = {exercise.name for exercise in declaration.exercises}
    for algorithm in declaration.algorithms:
        for name in set(algorithm.definitions) - set(DEFINITION.findall(code)):
            yield f"{algorithm.name} calls {name}, which no cell defines that grading runs"
        for name in set(algorithm.exercises) - exercises:
            yield f"{algorithm.name} waits for {name}, which is not a declared exercise"
    edited = {edit.exercise for edits in (private.mistakes, private.conventions) for edit in edits}
    for name in sorted(edited - exercises):
        yield f"a mistake or convention is listed for {name}, which is not a declared exercise"

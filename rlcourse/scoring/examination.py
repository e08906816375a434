"""The verdicts on the code in a saved notebook."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from rlcourse.checks.declaration import Exercise
from rlcourse.checks.fixtures import Fixtures
from rlcourse.checks.verdict import Verdict
from rlcourse.course import Assignment
from rlcourse.errors import GraderFault
from rlcourse.scoring.attempts import Attempts, BestAttempt
from rlcourse.scoring.process import Launcher, MachineFault, launch_unconfined
from rlcourse.scoring.submission import Submission

TRIES = 3
# What code gives when it uses a feature of a later Python.
VERSION_ERRORS = {"SyntaxError", "ImportError", "ModuleNotFoundError", "AttributeError", "TypeError"}


def examine(
    assignment: Assignment,
    submission: Submission,
    launch: Launcher = launch_unconfined,
    hidden: Fixtures | None = None,
) -> dict[str, BestAttempt]:
    """Raises GraderFault where the machine, and not the student, may be why something fails."""
    for _ in range(TRIES - 1):
        with suppress(MachineFault):
            return findings(Attempts(assignment, submission, launch, hidden))
    return findings(Attempts(assignment, submission, launch, hidden))


def findings(attempts: Attempts) -> dict[str, BestAttempt]:
    found = attempts.search(attempts.assignment.exercises, {})
    if attempts.hidden:
        retry_with_substitutes(attempts, found, attempts.hidden.substitutes)
    require_python(attempts, found)
    return found


def retry_with_substitutes(
    attempts: Attempts, found: dict[str, BestAttempt], substitutes: Mapping[str, str]
) -> None:
    """One bug costs once: what relies on a failed answer is tried again with the course's in its place."""
    declaration = attempts.assignment.declaration
    failing = [one for one in declaration.exercises if is_open(attempts, one, found[one.name].verdict)]

    def to_substitute(exercise: Exercise) -> tuple[str, ...]:
        # An answer that passed its check may have been replaced further down by one that would not.
        needs = declaration.needed_by(exercise).items()
        return tuple(
            name
            for name, owner in needs
            if not found[owner.name].verdict.passed or attempts.student_code.redefines(owner)
        )

    tried: dict[tuple[str, ...], dict[str, BestAttempt]] = {}
    for index, exercise in enumerate(failing):
        if not (names := to_substitute(exercise)):
            continue
        if exercise.name not in tried.get(names, {}):
            # If this one passes, later ones will need the same substitutes, so they share the run.
            group = [one for one in failing[index:] if declaration.needed_by(one).keys() >= set(names)]
            tried[names] = attempts.search(group, {name: substitutes[name] for name in names})
        owners = tuple(dict.fromkeys(declaration.needed_by(exercise)[name].name for name in names))
        retried = tried[names][exercise.name]
        verdict = retried.verdict
        only_redefined = all(found[owner].verdict.passed for owner in owners)
        if verdict.passed or not (only_redefined or verdict.status == "unfinished"):
            found[exercise.name] = replace(retried, verdict=replace(verdict, substituted=owners, detail=""))


def is_open(attempts: Attempts, exercise: Exercise, verdict: Verdict) -> bool:
    return not verdict.passed and not attempts.is_unwritten(exercise, verdict)


def require_python(attempts: Attempts, found: Mapping[str, BestAttempt]) -> None:
    notebook, ours = attempts.submission.notebook, sys.version_info[:2]
    if notebook.python is None or notebook.python <= ours:
        return
    earlier = {report.error for report in attempts.passed_over["quick"].values()}
    for exercise in attempts.assignment.exercises:
        verdict = found[exercise.name].verdict
        lacks_a_name = verdict.reason == "unfinished" or verdict.error == "NameError"
        errors = earlier if lacks_a_name else {verdict.error}
        if is_open(attempts, exercise, verdict) and errors & VERSION_ERRORS:
            raise GraderFault(
                f"{notebook.name} was run on Python {dotted(notebook.python)}, and `{exercise.name}` ends in an"
                f" error that may come from this being Python {dotted(ours)}: grade it on {dotted(notebook.python)}."
            )


def dotted(version: Sequence[int]) -> str:
    return ".".join(map(str, version))

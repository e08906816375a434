"""The verdicts on the code in a saved notebook."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from rlcourse.checks.declaration import Exercise
from rlcourse.checks.fixtures import Fixtures
from rlcourse.course import Assignment
from rlcourse.errors import GraderFault
from rlcourse.scoring.attempts import Attempts, Findings
from rlcourse.scoring.process import Launcher, MachineFault, launch_unconfined
from rlcourse.scoring.submission import Submission

TRIES = 3
# The errors that code can raise when it uses a feature of a later Python.
VERSION_ERRORS = {"SyntaxError", "ImportError", "ModuleNotFoundError", "AttributeError", "TypeError"}


def examine(
    assignment: Assignment,
    submission: Submission,
    launch: Launcher = launch_unconfined,
    hidden: Fixtures | None = None,
) -> Findings:
    """Raises GraderFault where the machine, and not the student, may be why something fails."""

    def examine_once() -> Findings:
        attempts = Attempts(assignment, submission, launch, hidden)
        found = attempts.search(assignment.exercises, {})
        if hidden:
            retry_with_substitutes(attempts, found, hidden)
        require_python(attempts, found)
        return found

    for _ in range(TRIES - 1):
        with suppress(MachineFault):
            return examine_once()
    return examine_once()


def retry_with_substitutes(attempts: Attempts, found: Findings, hidden: Fixtures) -> None:
    """Retry the exercises that rely on a failed answer with its substitute, so that one bug costs points once."""
    declaration, fails = attempts.assignment.declaration, attempts.is_written_but_fails
    failing = [one for one in declaration.exercises if fails(one, found[one.name].verdict)]

    def is_unreliable(exercise: Exercise) -> bool:
        # An answer that passed its check may have been replaced further down by one that would not.
        return not found[exercise.name].verdict.passed or attempts.student_code.redefines(exercise)

    tried: dict[tuple[str, ...], Findings] = {}
    for index, exercise in enumerate(failing):
        needs = declaration.needed_by(exercise)
        if not (names := tuple(name for name, owner in needs.items() if is_unreliable(owner))):
            continue
        if exercise.name not in tried.get(names, {}):
            # If this one passes, later ones will need the same substitutes, so they share the run.
            group = [one for one in failing[index:] if declaration.needed_by(one).keys() >= set(names)]
            tried[names] = attempts.search(group, {name: hidden.substitutes[name] for name in names})
        owners = tuple(dict.fromkeys(needs[name].name for name in names))
        retried = tried[names][exercise.name]
        verdict = retried.verdict
        only_redefined = all(found[owner].verdict.passed for owner in owners)
        if verdict.passed or not (only_redefined or verdict.status == "unfinished"):
            found[exercise.name] = replace(retried, verdict=replace(verdict, substituted=owners, detail=""))


def require_python(attempts: Attempts, found: Findings) -> None:
    notebook, ours = attempts.submission.notebook, sys.version_info[:2]
    if notebook.python is None or notebook.python <= ours:
        return
    earlier = {report.error for report in attempts.passed_over["quick"].values()}
    for exercise in attempts.assignment.exercises:
        verdict = found[exercise.name].verdict
        lacks_a_name = verdict.reason == "unfinished" or verdict.error == "NameError"
        errors = earlier if lacks_a_name else {verdict.error}
        if attempts.is_written_but_fails(exercise, verdict) and errors & VERSION_ERRORS:
            raise GraderFault(
                f"{notebook.name} was run on Python {dotted(notebook.python)}, and `{exercise.name}` ends in an"
                f" error that may come from this being Python {dotted(ours)}: grade it on {dotted(notebook.python)}."
            )


def dotted(version: Sequence[int]) -> str:
    return ".".join(map(str, version))

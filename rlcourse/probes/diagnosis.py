"""Trying a student's agent on the probes, and saying which skill is missing."""

import numpy as np

from rlcourse.checks.answers import Answers
from rlcourse.checks.declaration import Case, Exercise, Outputs
from rlcourse.checks.judging import labelled, show
from rlcourse.checks.outcome import Outcome, run_cases
from rlcourse.checks.verdict import Notice
from rlcourse.probes.skills import DISCOUNT, PROBES, TOLERANCE, Beliefs, Learner, Probe

TRIES = 3  # A sound agent is unlucky now and then, but not this often in a row.
PASSED, FAILED, NOT_APPLICABLE, UNWRITTEN = "passed", "failed", "not applicable", "unwritten"


def diagnose(learner: Learner, answers: Answers) -> Notice:
    """Stop at the first probe that fails, since the later ones need its skill too."""
    skills: list[str] = []
    for probe in PROBES:
        for seed in range(TRIES):
            outcome = attempt(probe, learner, answers, seed)
            result = str(outcome.values.get("result"))
            if result != FAILED:
                break
        if result == UNWRITTEN:
            return Notice("unfinished", "this cell runs once you have written the agent.")
        if result == PASSED:
            skills.append(probe.skill)
        elif result != NOT_APPLICABLE:
            return failure(probe, outcome, skills)
    return Notice("passed", f"All {len(skills)} pass.", f"Skills shown: {'; '.join(skills)}.")


def attempt(probe: Probe, learner: Learner, answers: Answers, seed: int) -> Outcome:
    """Run the learner like a check, so that its prints are captured and errors come without our traceback."""

    def drive(_answers: Answers, _case: Case) -> Outputs:
        try:
            learned = learner(probe.world.fresh(seed), DISCOUNT)
        except NotImplementedError:
            return {"result": UNWRITTEN}
        if learned is None:
            return {"result": NOT_APPLICABLE}
        faults = probe.faults(learned)
        lines = [f"discount = {learned.discount if isinstance(learned, Beliefs) else DISCOUNT}"]
        lines += [describe(*fault) for fault in faults]
        return {"result": FAILED if faults else PASSED, "detail": "\n".join(lines)}

    return run_cases(Exercise("probes", (), lambda rng: [], drive), answers, [{}])[0]


def describe(name: str, expected: np.ndarray, found: np.ndarray) -> str:
    lines = [f"{name}:", labelled("    true    ", show(expected))]
    lines.append(labelled("    learned ", show(found.round(2) + 0)))
    is_table = found.shape == expected.shape and found.ndim == 2
    if is_table and (abs(found - expected) <= TOLERANCE).all(axis=0).any():
        lines.append("One action's values are right. Is the other ever tried?")
    return "\n".join(lines)


def failure(probe: Probe, outcome: Outcome, skills: list[str]) -> Notice:
    mastered = f"Skills shown: {'; '.join(skills)}. " if skills else ""
    if outcome.error:
        return Notice("failed", f"An error stopped the probe of {probe.skill}.", probe.story, outcome.detail)
    advice = f"{mastered}The agent fails in this world. {probe.story} {probe.suspects}"
    return Notice("failed", f"The missing skill is {probe.skill}.", advice, str(outcome.values["detail"]))

"""From returns to a score, from scores to an estimate with an interval, and from estimates to a choice."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import number, numbers, unchanged
from rlcourse.checks.declaration import Case, Exercise, Outputs, function_exercise

BELOW = "share of the resamples' statistics that lie below `low`"
ABOVE = "share of the resamples' statistics that lie above `high`"
RESAMPLES = "resamples given to `statistic`"


def parts(value: Any, count: int) -> list[Any] | None:
    """The items of a tuple, list or array of this length."""
    is_sequence = isinstance(value, tuple | list) or np.ndim(value) > 0
    return list(value) if is_sequence and len(value) == count else None


def performance_cases(rng: np.random.Generator) -> Iterator[Case]:
    plans = [((5,), 2), ((2, 5), 2), ((3, 7), 1), ((2, 3, 4), 4), ((2, 3, 4, 9), 3), ((4, 4, 4, 4), 3)]
    for shape, window in plans:
        yield {"returns": numbers(rng, *shape), "window": window}
    yield {"returns": rng.integers(-9, 9, (3, 40)), "window": 25}


def drive_performance(answers: Answers, case: Case) -> Outputs:
    returns = case["returns"].copy()
    result = answers["performance"](returns, case["window"])
    three = parts(result, 3)
    return {
        "it returns three things": three is not None,
        **dict(zip(("early", "overall", "final"), three or (), strict=False)),
        "the caller's `returns` is unchanged": unchanged(case["returns"], returns),
    }


def iqm_cases(rng: np.random.Generator) -> Iterator[Case]:
    for shape in [(4,), (8,), (5,), (7,), (10,), (3,), (1,), (2, 6), (4, 4), (2, 3, 13)]:
        yield {"scores": numbers(rng, *shape)}
    # Ties across the places where the cuts fall.
    yield {"scores": rng.permutation(np.cumsum(rng.integers(1, 5, 4))[[0, 0, 0, 1, 2, 2, 2, 3]])}


def bootstrap_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Lopsided scores, so that an interval that is symmetric about the estimate is not the right one."""
    plans = [(12, 0.74, 0.84, 1000), (14, 0.5, 0.6, 800), (17, 0.86, 0.92, 1200)]
    for runs, least, most, num_resamples in plans:
        scores = rng.permutation(1.7 ** np.arange(runs) + numbers(rng, runs, low=0, high=0.5)).round(2)
        yield {"scores": scores, "confidence": number(rng, least, most), "num_resamples": num_resamples}


def drive_bootstrap(answers: Answers, case: Case) -> Outputs:
    """Any way of drawing is right, so this looks at what `statistic` was given, and where the ends fall."""
    scores, given = case["scores"].copy(), []

    def statistic(samples: Any, axis: int = -1) -> Any:
        samples = np.moveaxis(np.array(samples, float, ndmin=1), axis, -1)
        given.extend(samples.reshape(-1, samples.shape[-1]))
        return samples.mean(axis=-1)

    rng = np.random.default_rng(0)
    result = answers["bootstrap_interval"](scores, statistic, rng, case["confidence"], case["num_resamples"])
    samples = resamples_among(given, case)
    facts = {"the caller's `scores` is unchanged": unchanged(case["scores"], scores)}
    # Once one fact is wrong, those after it would be noise.
    for name, value, holds in bootstrap_facts(case, samples, parts(result, 2)):
        facts[name] = value
        if not holds:
            break
    return facts


def resamples_among(given: list[np.ndarray], case: Case) -> list[np.ndarray]:
    """The scores themselves may be there for a point estimate, or as a resample that drew each run once."""
    others = [sample for sample in given if not np.array_equal(sample, case["scores"])]
    if len(others) < case["num_resamples"] <= len(given):
        return others + [case["scores"]] * (case["num_resamples"] - len(others))
    return others


def bootstrap_facts(
    case: Case, samples: list[np.ndarray], ends: list[Any] | None
) -> Iterator[tuple[str, Any, bool]]:
    def fact(name: str, holds: Any) -> tuple[str, bool, bool]:
        return name, bool(holds), bool(holds)

    yield RESAMPLES, len(samples), len(samples) == case["num_resamples"]
    yield fact(
        "a resample has as many runs as the data", all(len(one) == len(case["scores"]) for one in samples)
    )
    drawn = np.isclose(np.array(samples)[..., np.newaxis], case["scores"], rtol=1e-6, atol=0)
    yield fact("resamples are made of the scores themselves", drawn.any(axis=2).all())
    yield fact("a run can be drawn twice in a resample", (drawn.sum(axis=1) > 1).any())
    statistics = np.mean(samples, axis=1)
    yield fact("the resamples differ from one another", len(np.unique(statistics)) > len(samples) / 2)
    # Each run is drawn about `num_resamples` times. A quarter more or fewer is seven standard deviations.
    yield fact("every run is equally likely", (abs(drawn.sum(axis=(0, 1)) / len(samples) - 1) < 0.25).all())
    yield fact("it returns two numbers", ends is not None and all(np.ndim(end) == 0 for end in ends))
    assert ends is not None
    yield BELOW, np.mean(statistics < ends[0]), True
    yield ABOVE, np.mean(statistics > ends[1]), True


def contested_scores(rng: np.random.Generator, taus: int, step_sizes: int, runs: int) -> np.ndarray:
    """Scores of 4 to 8 runs in which the steadiest setting, the luckiest and the typical best all differ."""
    scores = numbers(rng, taus * step_sizes, runs, low=-1.5, high=-0.5)
    middle = runs // 4
    scores[0] += 2  # Good, but for one disaster.
    scores[0, 0] = -9
    scores[1, -1] = 30  # Poor, but for one triumph.
    scores[2] += 1  # Never good and never bad.
    if runs > 4 and len(scores) > 3:  # The best median.
        scores[3, : middle + 1] -= 9
        scores[3, middle + 1 :] += 3.1
    if len(scores) > 4:  # The best single run, and the worst.
        scores[4, :2] = 40, -60
    return rng.permuted(rng.permutation(scores), axis=1).reshape(taus, step_sizes, runs).round(2)


def best_setting_cases(rng: np.random.Generator) -> Iterator[Case]:
    for shape in [(1, 3, 4), (3, 1, 4), (2, 2, 4), (2, 3, 5), (3, 3, 8), (4, 7, 6), (5, 2, 7)]:
        yield {"scores": contested_scores(rng, *shape)}
    yield {"scores": contested_scores(rng, 3, 4, 5) - 40}
    # The winner's row and column are the worst on average, and it lies off the diagonal.
    scores = numbers(rng, 3, 4, 4, low=-0.5, high=0.5)
    scores[2] -= 6
    scores[:, 1] -= 6
    scores[2, 1] += 14
    yield {"scores": scores.round(2)}


def drive_best_setting(answers: Answers, case: Case) -> Outputs:
    scores = case["scores"].copy()
    place = answers["best_setting"](scores)
    return {
        "(index of tau, index of step size)": place,
        "both are integers": np.asarray(place).dtype.kind in "iu",
        "the caller's `scores` is unchanged": unchanged(case["scores"], scores),
    }


AXES = {"AxisError|too many indices": "The array may have any number of axes. Only its last one is certain."}

PERFORMANCE = Exercise(
    "performance",
    ("performance",),
    performance_cases,
    drive_performance,
    shown=("returns", "window"),
    advice=AXES,
)
IQM = function_exercise(
    "iqm",
    ("scores",),
    "interquartile mean",
    iqm_cases,
    advice={
        **AXES,
        "slice indices": "The ends of a slice must be integers: `/` gives a float, and `//` does not.",
    },
)
BOOTSTRAP_INTERVAL = Exercise(
    "bootstrap_interval",
    ("bootstrap_interval",),
    bootstrap_cases,
    drive_bootstrap,
    shown=("scores", "confidence", "num_resamples"),
    tolerances={BELOW: 0.005, ABOVE: 0.005},
    advice={
        "Quantiles must be": "`np.quantile` takes shares from 0 to 1, and `np.percentile` takes 0 to 100."
    },
)
BEST_SETTING = Exercise(
    "best_setting",
    ("best_setting",),
    best_setting_cases,
    drive_best_setting,
    needs=("iqm",),
    shown=("scores",),
)

"""Possible copying, for a person to review: shared weights, unusual code or text, or the course's solutions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import combinations, takewhile

import numpy as np

from rlgrader.classroom.similarity_features import SKETCH_SIZE, SOLUTION, Traits

MIN_SHARED = 60  # Unusual n-grams that a pair shares: about five lines.
MIN_SHARE = 0.6  # Of the unusual n-grams in the shared exercises, for the student who has fewer.
# A ring is any number of students with one answer. That may be the natural answer, so a ring must share more.
MIN_RING_CODE = 100  # N-grams that the solution does not have.
MIN_RING_TEXT = 25  # About 30 words.
RING_SHARE = 0.7  # Of the union of two answers' n-grams.
KEYS = 8  # Near-equal answers almost surely share one of their smallest hashes.
NEAR = 0.05  # Networks trained from different seeds are about 1.4 apart.
SAME_CODE, EVERYTHING = "Same unusual code", "the whole notebook"


@dataclass(frozen=True)
class Lead:
    names: tuple[str, ...]
    kind: str
    evidence: str


def leads_among(traits: Mapping[str, Traits], solution_ngrams: Set[int]) -> list[Lead]:
    few = min(3 + len(traits) // 50, 8)  # More owners than this make a trait common.
    code = {}
    for name, own in traits.items():
        parts = {one: set(grams) - solution_ngrams for one, grams in own.code.items()}
        code[name] = {EVERYTHING: set[int]().union(*parts.values()), **parts}
    text = {name: {one: set(grams) for one, grams in own.text.items()} for name, own in traits.items()}
    leads = [*verbatim(traits), *same_weights(traits, few), *rings(code, MIN_RING_CODE, SAME_CODE)]
    explained = defaultdict(set)
    for lead in (lead for lead in leads if lead.kind in (SAME_CODE, SOLUTION)):
        for name in lead.names:
            explained[name].add(lead.names)
    pairs = (one for one in same_code(traits, few) if not explained[one.names[0]] & explained[one.names[1]])
    return [*leads, *pairs, *rings(text, MIN_RING_TEXT, "Same written answer")]


def verbatim(traits: Mapping[str, Traits]) -> Iterator[Lead]:
    owners = defaultdict(list)
    for name, own in traits.items():
        for finding in own.verbatim:
            owners[finding].append(name)
    return (Lead(tuple(names), *finding) for finding, names in owners.items())


def rings(answers: Mapping[str, Mapping[str, set[int]]], least: int, kind: str) -> Iterator[Lead]:
    """Find students with nearly the same long answer. For speed, each is compared with only a few rings' founders."""
    members: dict[tuple[str, str], list[str]] = {}  # By the part, and the ring's first student.
    firsts: dict[tuple[str, int], list[str]] = defaultdict(list)
    for name, own in answers.items():
        for part, grams in own.items():
            if len(grams) < least:
                continue
            keys = [(part, gram) for gram in sorted(grams)[:KEYS]]
            likely = Counter(first for key in keys for first in firsts[key][-KEYS:]).most_common(KEYS)
            first = next((one for one, _ in likely if are_alike(grams, answers[one][part], least)), name)
            members.setdefault((part, first), []).append(name)
            for key in keys if first == name else ():
                firsts[key].append(name)

    parts = defaultdict(list)
    for (part, _), names in members.items():
        parts[tuple(names)].append(part)
    for ring, own_parts in parts.items():
        if len(ring) > 1:
            where = EVERYTHING if EVERYTHING in own_parts else ", ".join(own_parts)
            yield Lead(ring, kind, f"They share over {RING_SHARE:.0%} of what is their own in {where}.")


def are_alike(one: set[int], other: set[int], least: int) -> bool:
    shared = len(one & other)
    return shared >= max(least, RING_SHARE * (len(one) + len(other) - shared))


def same_weights(traits: Mapping[str, Traits], few: int) -> Iterator[Lead]:
    sketches = [(name, one) for name, own in traits.items() for one in own.weights]
    directions = np.reshape([one.direction for _, one in sketches], (-1, SKETCH_SIZE))
    grouped = np.zeros(len(sketches), bool)
    for _, first in (pair for index, pair in enumerate(sketches) if not grouped[index]):
        near = np.flatnonzero(~grouped & (np.linalg.norm(directions - first.direction, axis=1) < NEAR))
        grouped[near] = True
        names = tuple(dict.fromkeys(sketches[index][0] for index in near))
        # A notebook with no `lesson.seed` uses seed 0, so similar code can honestly give similar weights.
        if len(names) > 1 and (len(names) <= few or first.seed != 0):
            what = first.result + (f", seed {first.seed}" if first.seed is not None else "")
            equal = (directions[near] == first.direction).all()
            evidence = "Every weight is equal" if equal else f"The weights differ by less than {NEAR:.0%}"
            yield Lead(names, "Same trained weights", f"{evidence} ({what}).")


def same_code(traits: Mapping[str, Traits], few: int) -> Iterator[Lead]:
    """Only rare n-grams are paired up, so the work grows no faster than the class."""
    if not traits:
        return
    code = {
        name: {one: np.array(grams, np.uint32) for one, grams in own.code.items()}
        for name, own in traits.items()
    }
    hashes = {name: np.concatenate([np.empty(0, np.uint32), *own.values()]) for name, own in code.items()}
    values, counts = np.unique(np.concatenate(list(hashes.values())), return_counts=True)

    def unusual(grams: np.ndarray) -> np.ndarray:
        return grams[counts[np.searchsorted(values, grams)] <= few]

    owners = defaultdict(list)
    for name, grams in hashes.items():
        own = unusual(grams)
        for gram in own[counts[np.searchsorted(values, own)] > 1].tolist():
            owners[gram].append(name)
    shared = Counter(pair for names in owners.values() for pair in combinations(names, 2))

    for pair, count in takewhile(lambda item: item[1] >= MIN_SHARED, shared.most_common()):
        both = unusual(np.intersect1d(hashes[pair[0]], hashes[pair[1]]))
        places = [
            {one: grams for one, grams in code[who].items() if np.isin(grams, both).any()} for who in pair
        ]
        share = count / min(sum(len(unusual(grams)) for grams in own.values()) for own in places)
        if share >= MIN_SHARE:
            evidence = f"They share {share:.0%} of what is unusual in {', '.join(places[0])}."
            yield Lead(pair, SAME_CODE, evidence)

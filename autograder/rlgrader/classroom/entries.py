"""Who handed in what."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from rlgrader.intake.unpacking import Part

System = Literal["folder", "Canvas", "Moodle", "Blackboard", "Brightspace", "Gradescope", "nbgrader"]


@dataclass(frozen=True)
class Student:
    name: str  # `with_unique_names` makes it unique in the class.
    id: str = ""  # The platform's id.
    email: str = ""
    page: str = ""  # The file name of their feedback.

    @property
    def key(self) -> str:
        """Identifies the student from one run to the next."""
        return self.id or self.email or self.name

    @property
    def ids(self) -> tuple[str, ...]:
        """The ids that a table or a gradebook may use. In a plain folder, that is the file's name."""
        ids = tuple(filter(None, (self.id, self.email)))
        return ids or (without_suffix(self.name),)


@dataclass(frozen=True)
class Entry:
    """One submission. A group's is graded once for all of its members."""

    students: tuple[Student, ...]
    parts: tuple[Part, ...]
    system: System = "folder"
    late: bool | None = None  # None if the download does not say.
    submitted_at: datetime | None = None  # A time with no zone is in the course's zone.
    sequence: int = 0  # Orders one student's submissions: later is greater.
    extended_to: datetime | None = None  # An extension granted on the platform.
    in_worksheet: bool = False  # Whether a Moodle worksheet has been read for this entry.
    listed_as: tuple[Student, ...] = ()  # For a group: the names that the download had for it.

    @property
    def name(self) -> str:
        return " & ".join(student.name for student in self.students)

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(student.key for student in self.students)

    def of_group(self, members: Iterable[Student]) -> "Entry":
        return replace(self, students=tuple(members), listed_as=self.listed_as or self.students)


def without_suffix(name: str) -> str:
    return re.sub(r"\.(ipynb|zip)$", "", name, flags=re.IGNORECASE)


def printable(name: str) -> str:
    """Replace control characters, which a terminal would obey, and undecodable bytes."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", name)


def plain_id(id: str) -> str:
    """Normalise an id. Spreadsheets drop leading zeros and add decimals, and Brightspace puts a # first."""
    id = unicodedata.normalize("NFKC", id).strip().casefold().removeprefix("#")
    return str(int(number[1])) if (number := re.fullmatch(r"([0-9]{1,30})([.,]00?)?", id)) else id


def words_of(name: str) -> list[str]:
    """A name's words, without the case, punctuation and Unicode form that a file name may change."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())


def could_be_named(one: str, other: str) -> bool:
    """Whether two names agree, apart from word order and extra words. Only used to veto a match of ids."""
    first, second = set(words_of(one)), set(words_of(other))
    return first <= second or second <= first or "".join(words_of(one)) == "".join(words_of(other))


def with_unique_names(entries: Iterable[Entry], earlier: Sequence[Student] = ()) -> list[Entry]:
    """Tell namesakes apart, and give everyone a file name that is safe on every system.

    Students from an `earlier` run keep their names and pages.
    """
    ordered = sorted(entries, key=lambda entry: entry.name.casefold())
    namesakes = Counter(student.name for entry in ordered for student in entry.students)
    known = defaultdict(list)
    for student in earlier:
        known[student.key].append(student)
    names = {student.name.casefold() for student in earlier}
    pages = {student.page.removesuffix(".html").casefold() for student in earlier}

    def unused(text: str, taken: set[str]) -> str:
        candidate, number = text, 1
        while candidate.casefold() in taken:
            number += 1
            candidate = f"{text}-{number}"
        taken.add(candidate.casefold())
        return candidate

    def named(original: Student) -> Student:
        student = Student(*map(printable, (original.name, original.id, original.email)))
        name = student.name
        same = known[student.key] or known[student.id or name]  # Results of format 1 have no e-mail address.
        if same and could_be_named(same[0].name, name):
            before = same.pop(0)
            return replace(before, email=student.email or before.email)
        stem = re.sub(r"[^\w-]+", "_", f"{name[:40]} {student.id[:20]}").strip("_-") or "student"
        if student.id and (namesakes[original.name] > 1 or name.casefold() in names):
            name = f"{name} ({student.id})"
        return replace(student, name=unused(name, names), page=f"{unused(stem, pages)}.html")

    return [replace(entry, students=tuple(map(named, entry.students))) for entry in ordered]

"""One marker's share of the answers, and everybody's marks for them. Only the assignment's folder is needed."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rlcourse.errors import CourseError
from rlcourse.storage import digest
from rlgrader.classroom.decisions import MARKS, Decision, Roster, marks_files, points_in, read_marks
from rlgrader.classroom.formgrader import read_formgrader
from rlgrader.classroom.marking.marks_file import MarksFile
from rlgrader.classroom.marking.watched import WatchedFiles
from rlgrader.classroom.pages.markdown import markdown_html
from rlgrader.classroom.records import Record
from rlgrader.classroom.store import INDEX, Class, Store
from rlgrader.classroom.student_work import Answer
from rlgrader.course.questions import Question

MAX_COMMENT = 5_000
REUSABLE = 30  # How many earlier comments are offered for reuse.

Marks = dict[tuple[str, str], list[Decision]]  # By student key and question.


class Submissions:
    """The submissions under anonymous ids, in an order that does not reveal whose they are."""

    def __init__(self, graded: Class) -> None:
        self.graded, self.roster = graded, Roster(graded.entries)
        self.points = {question.name: question.points for question in graded.questions}
        ids = {digest(f"{graded.assignment} {one.entry.students[0].key}"): one for one in graded.records}
        self.records = {id: ids[id] for id in sorted(ids) if ids[id].work and ids[id].answers}

    def by_answer(self, marks: Sequence[Decision]) -> Marks:
        found: Marks = {}
        for key, own in self.roster.by_student(marks, []).items():
            for mark in own:
                found.setdefault((key, mark.item), []).append(mark)
        return found


class Marker:
    def __init__(
        self, folder: Path, name: str, questions: Sequence[str] = (), part: str | None = None
    ) -> None:
        if not re.fullmatch(r"\w[\w .@-]{0,60}", name):
            raise CourseError("Give --marker a name of letters and digits: it names your file.")
        share = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", part or "1/1")
        if not share or not 1 <= int(share[1]) <= int(share[2]):
            raise CourseError("Give --part as 2/6, for the second of six shares.")
        self.store, self.part, self.parts = Store(folder), int(share[1]), int(share[2])
        self.path = folder / MARKS / f"{name}.csv"
        self.files = WatchedFiles()
        if not self.submissions.records:
            raise CourseError(
                f"{folder} holds no written answers: run `rlgrader grade` on the download again."
            )
        self.chosen, known = list(questions), self.submissions.points
        for unknown in set(questions) - set(known):
            raise CourseError(f"There is no question {unknown!r}: choose from {', '.join(known)}.")
        self.marks()  # Report a bad row now, rather than in the browser.

    @property
    def submissions(self) -> Submissions:
        return self.files.read(self.store.folder / INDEX, Submissions, lambda: Submissions(self.store.read()))

    def marks(self) -> tuple[Marks, list[Marks]]:
        """This marker's marks, and those of every other table and of Formgrader."""
        submissions, graded = self.submissions, self.submissions.graded

        def cached(path: Path, read: Callable[[Path], Sequence[Decision]]) -> Marks:
            return self.files.read(path, submissions, lambda: submissions.by_answer(read(path)))

        from_table = partial(read_marks, questions=submissions.points)
        paths = marks_files(self.store.folder)
        theirs = [path for path in paths if not (self.path.exists() and path.samefile(self.path))]
        others = [cached(path, from_table) for path in theirs]
        if (database := self.store.folder / graded.formgrader).is_file():
            url = f"sqlite:///{database}"
            others.append(cached(database, lambda _: read_formgrader(url, graded.assignment).marks))
        return cached(self.path, from_table), others

    def overview(self) -> dict[str, Any]:
        submissions, (own, others) = self.submissions, self.marks()
        # A student's share depends on their id alone, so late work moves nobody to another marker.
        share = [id for id in submissions.records if int(id, 16) % self.parts == self.part - 1]
        marks = [mark for source in (own, *others) for some in source.values() for mark in some]

        def about(question: Question) -> dict[str, Any]:
            given = {id: marks_for(submissions.records[id], question.name, [own, *others]) for id in share}
            comments = (mark.comment for mark in marks if mark.item == question.name)
            lines = Counter(line for comment in comments for line in comment.splitlines())
            return {
                "name": question.name,
                "title": question.title,
                "points": question.points,
                "text": markdown_html(question.untitled_text),
                "model": markdown_html(question.model_answer),
                "rubric": markdown_html(question.rubric),
                "comments": [line for line, _ in lines.most_common(REUSABLE) if line.strip()],
                "answers": [{"id": id, "state": state_of(given[id], question.points)} for id in share],
            }

        chosen = self.chosen or submissions.points
        return {"questions": [about(one) for one in submissions.graded.questions if one.name in chosen]}

    def record(self, id: str, question: str) -> Record:
        if id not in self.submissions.records or question not in self.submissions.points:
            raise CourseError("This answer is no longer among those that were graded: load the page again.")
        return self.submissions.records[id]

    def answer(self, id: str, question: str, with_name: bool) -> dict[str, Any]:
        record, (own, others) = self.record(id, question), self.marks()
        work = self.store.work_file(record).work
        answer = work.answers.get(question, Answer("", []))
        mine, theirs = marks_for(record, question, [own]), marks_for(record, question, others)
        rows = rows_for(record, question, [own, *others])
        return {
            "name": record.entry.name if with_name else None,
            "digest": record.answers.get(question, ""),
            "html": answer.html,
            "plots": answer.plots,
            "other_plots": [name for name in work.plots if name not in answer.plots],
            "other_text": work.other_text,
            "mine": mine[-1] if mine else None,
            "others": theirs,
            "earlier": [mark for mark in rows if not mark.is_for(record.answers)],
            "state": state_of([*mine, *theirs], self.submissions.points[question]),
        }

    def mark(self, id: str, question: str, answer: str, points: str, comment: str) -> dict[str, Any]:
        """`answer` is the digest of the text that the marker saw. The mark is on disk when this returns."""
        record, most = self.record(id, question), self.submissions.points[question]
        try:
            given = points_in(points, most or None) if points.strip() else None
        except ValueError as problem:
            raise CourseError(f"{problem}.") from None
        if len(comment) > MAX_COMMENT:
            raise CourseError(f"A comment can have {MAX_COMMENT:,} characters at most.")
        own, others = self.marks()
        # The file is read again whenever `own` is, so that both have the same row numbers.
        file = self.files.read(self.path, (MarksFile, self.submissions), lambda: MarksFile(self.path))
        key, source = record.entry.students[0].key, f"{MARKS}/{self.path.name}"
        mark = Decision(key, question, given, comment.strip(), source, answer)
        row = file.save(mark, [one.row for one in rows_for(record, question, [own])])
        # Update the cached marks in place: reading the whole table again would make the marker wait.
        self.files.written(self.path)
        own.update({(student.key, question): [] for student in record.entry.students})
        own[key, question] += [replace(mark, row=row)] if row else []
        return {"state": state_of(marks_for(record, question, [own, *others]), most)}


def rows_for(record: Record, question: str, sources: Sequence[Marks]) -> list[Decision]:
    keys = [(student.key, question) for student in record.entry.students]
    return [mark for source in sources for key in keys for mark in source.get(key, ())]


def marks_for(record: Record, question: str, sources: Sequence[Marks]) -> list[Decision]:
    return [mark for mark in rows_for(record, question, sources) if mark.is_for(record.answers)]


def state_of(marks: Sequence[Decision], most: float) -> str:
    points = {mark.points for mark in marks} - {None}
    return "conflict" if len(points) > 1 else "marked" if points or (marks and not most) else "open"

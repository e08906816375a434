"""nbgrader's `submitted/<student>/<assignment>/`, where students also have folders for other assignments."""

from datetime import timezone

from rlcourse.errors import CourseError
from rlgrader.classroom.downloads.tree import Node, Split
from rlgrader.classroom.entries import Entry, Student
from rlgrader.course.times import time_or_none


def nbgrader_entries(folder: Node, assignment: str) -> Split:
    submitted = folder.child("submitted") or folder
    found = [(student, student.child(assignment)) for student in submitted.children()]
    entries = [nbgrader_entry(student.name, work) for student, work in found if work and work.is_folder]
    if submitted.name == "submitted":
        if not entries and any(node.is_folder for student, _ in found for node in student.children()):
            raise CourseError(f"Nobody in submitted/ has a folder for {assignment}: run `nbgrader collect`.")
        return entries, []
    # Under any other name it may be a plain class in which some students handed in their working folder.
    return (entries, []) if len(entries) == len(found) and len(entries) > 1 else ([], [])


def nbgrader_entry(student: str, work: Node) -> Entry:
    file = work.child("timestamp.txt")
    stamp = file.read()[:100].decode(errors="replace") if file and not file.is_folder else ""
    time = time_or_none(stamp, timezone.utc)
    return Entry((Student(student, student),), work.parts(), "nbgrader", submitted_at=time)

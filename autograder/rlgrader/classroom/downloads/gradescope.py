"""Gradescope's export: `submission_<id>/` folders, and an index that says whose they are."""

import zipfile
from datetime import timezone

import yaml

from rlcourse.errors import CourseError
from rlgrader.classroom.downloads.tree import Node, Split
from rlgrader.classroom.entries import Entry, Student
from rlgrader.course.times import time_or_none

INDEX = "submission_metadata.yml"


def gradescope_entries(folder: Node) -> Split:
    index = folder.child(INDEX)
    if index is None:
        return [], []
    entries, folders = [], {node.name: node for node in folder.children() if node.name != INDEX}
    try:
        # This loader leaves every value as text, so an id keeps its leading zeros, and it ignores Ruby's tags.
        listed = yaml.load(index.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        for name, about in listed.items():
            students = tuple(
                Student(one.get(":name") or name, one.get(":sid", ""), one.get(":email", ""))
                for one in about.get(":submitters") or [{}]
            )
            parts = folders.pop(name).parts() if name in folders else ()
            time = time_or_none(about.get(":created_at", ""), timezone.utc)
            entries.append(Entry(students, parts, "Gradescope", submitted_at=time))
    except (yaml.YAMLError, AttributeError, TypeError, zipfile.BadZipFile):
        raise CourseError(f"{INDEX} is damaged: export the submissions again.") from None
    return entries, list(folders.values())

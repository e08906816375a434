"""The notebook that Formgrader and nbgrader's feedback show: the release, with the student's work and our verdicts."""

import re

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from rlcourse.checks.display import verdict_html
from rlcourse.course import Assignment
from rlcourse.notebooks.alignment import Alignment
from rlcourse.notebooks.updating import as_of
from rlcourse.scoring.submission import Submission
from rlgrader.course.questions import text_of, written_answers
from rlgrader.grading.grade import Grade


def graded_notebook(assignment: Assignment, grade: Grade, submission: Submission | None) -> NotebookNode:
    notebook = nbformat.read(assignment.release_path, nbformat.NO_CONVERT)
    release = assignment.release.cells
    handed_in = as_of(release, submission.notebook.cells) if submission else ()
    verdicts = {one.name: one.verdict for one in grade.scores}
    shown = {cell.source for cell in release}
    alignment = Alignment(handed_in, release)
    written = written_answers(assignment, handed_in)
    for stub, node in zip(release, notebook.cells, strict=True):
        role = node.metadata.get("nbgrader", {})
        if (text := written.get(stub.id)) and role.get("solution") and stub.kind != "code":
            node.source = harmless(text_of(text))
            shown.update(cell.source for cell in text)
        elif role.get("solution") and stub.kind == "code" and (answer := alignment.code_answer(stub)):
            node.source = answer.source
            shown.add(answer.source)
        elif role.get("grade_id") in verdicts:
            name, verdict = role["grade_id"], verdicts[role["grade_id"]]
            data = {"text/html": verdict_html(name, verdict), "text/plain": f"{name}: {verdict.message}"}
            node.outputs = [new_output("display_data", data=data)]

    if others := [cell for cell in handed_in if cell.source.strip() and cell.source not in shown]:
        notebook.cells.append(new_markdown_cell("## Other cells that were added or changed"))
        notebook.cells += [
            new_code_cell(cell.source) if cell.kind == "code" else new_markdown_cell(harmless(cell.source))
            for cell in others
        ]
    if grade.notes:
        notes = "\n\n".join(f"> {harmless(note)}" for note in grade.notes)
        notebook.cells.insert(0, new_markdown_cell(notes))
    return notebook


def harmless(markdown: str) -> str:
    """Break tags, links and images with a zero-width space, since the text is shown in the marker's browser.

    Escaping would not do, since nbconvert escapes mathematics and code once more.
    """
    return re.sub(r"<(?=[^\s0-9=])|\](?=[(:])", "\\g<0>\u200b", markdown)

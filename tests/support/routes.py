"""Grading through each route, with the real programs. Each returns the score of every exercise."""

import json
import shutil
import zipfile

from nbgrader.api import Gradebook

from tests.support.courses import run


def through_rlgrader(course, name, class_folder):
    out = class_folder.with_name(f"{class_folder.name}-grades")
    run("rlgrader", "grade", name, class_folder, "--out", out, cwd=course)
    grades = json.loads((out / "grades.json").read_text())
    return {grade["student"]: {one["name"]: one["score"] for one in grade["exercises"]} for grade in grades}


def through_nbgrader(course, name, class_folder):
    for entry in class_folder.iterdir():
        shutil.copytree(entry, course / "submitted" / entry.name / name, symlinks=True)
    run("nbgrader", "autograde", name, cwd=course)
    return gradebook_scores(course, name)


def gradebook_scores(course, name):
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        written = {cell.name for cell in gradebook.find_notebook(name, name).solution_cells}
        return {
            submission.student.id: {
                g.name: g.score for g in submission.notebooks[0].grades if g.name not in written
            }
            for submission in gradebook.assignment_submissions(name)
        }


def through_otter_run(dist, name, entry, scratch):
    upload = shutil.make_archive(scratch / f"upload-{entry.name}", "zip", entry)
    run("otter", "run", "-a", dist / "gradescope" / f"{name}.zip", "-o", scratch, upload, cwd=scratch)
    return gradescope_scores(json.loads((scratch / "results.json").read_text()))


def gradescope_container(image, dist, name, entry, root):
    """Lay out /autograder as Gradescope does for one submission."""
    with zipfile.ZipFile(dist / "gradescope" / f"{name}.zip") as archive:
        archive.extractall(root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    shutil.copytree(entry, root / "submission", symlinks=True)
    (root / "venv").symlink_to(image / "venv")
    return root


def through_run_autograder(image, dist, name, entry, scratch):
    root = gradescope_container(image, dist, name, entry, scratch / f"autograder-{entry.name}")
    run("bash", root / "run_autograder", cwd=root, AUTOGRADER_ROOT=root)
    return gradescope_scores(json.loads((root / "results" / "results.json").read_text()))


def gradescope_scores(results):
    scores = {test["name"]: test["score"] for test in results["tests"]}
    assert results["score"] == sum(scores.values())
    return scores

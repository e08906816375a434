"""Where the course's files are: in a course folder, or inside the installed package."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
RESULTS_FOLDER = "results"  # Beside a student's notebook.


def is_course_folder(folder: Path) -> bool:
    parts = ("nbgrader_config.py", "source", "rlcourse/assignments", "autograder/rlgrader")
    return all((folder / part).exists() for part in parts)


# Found on import, since a confined worker may not be allowed to look.
INSTALLED_ROOT = PACKAGE.parent if is_course_folder(PACKAGE.parent) else None


def course_root(start: Path | None = None) -> Path | None:
    """The course folder that holds `start` (the current folder), or else the one that rlcourse is installed from."""
    here = (start or Path.cwd()).resolve()
    return next(filter(is_course_folder, (here, *here.parents)), INSTALLED_ROOT)


def curves_folder(root: Path | None) -> Path:
    return (root or PACKAGE) / "assets" / "curves"

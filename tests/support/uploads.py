"""Files as people hand them in. Each writes one student's folder for the first assignment."""

import codecs
import io
import json
import os
import zipfile
from dataclasses import dataclass, field

import numpy as np

from rlcourse.experiments.policies import Greedy
from rlcourse.experiments.run import Run
from rlgrader.demo.submissions import notebook_bytes, solved
from tests.support.courses import FIRST
from tests.support.habits import PRIVATE, RELEASE, code
from tests.support.work import edited

NAME = f"{FIRST}.ipynb"
SOLVED = notebook_bytes(solved(PRIVATE))
BLANK = PRIVATE.assignment.release_path.read_bytes()
ONE_MISTAKE = notebook_bytes(edited("softmax", {"shifted / tau": "shifted"}))


@dataclass(frozen=True)
class Upload:
    files: dict = field(repr=False)  # Path to content. Later files are newer, and a str is a link's target.
    score: float
    says: str = ""
    gradable: bool = True

    def write(self, folder):
        folder.mkdir(parents=True)
        for age, (name, content) in enumerate(self.files.items()):
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                path.symlink_to(content)
            else:
                path.write_bytes(content)
                os.utime(path, (1.7e9 + 60 * age,) * 2)
        return folder


def refused(files, says):
    return Upload(files, 0, says, gradable=False)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def zipped_link():
    link = zipfile.ZipInfo(NAME)
    link.external_attr = 0o120777 << 16
    return zipped({link: b"elsewhere.ipynb"})


def changed(content, change):
    notebook = json.loads(content)
    change(notebook)
    return json.dumps(notebook, ensure_ascii=False).encode()


def as_colab_saves(notebook):
    notebook.update(metadata={"kernelspec": {"name": "conda-env-rl-py"}}, nbformat_minor=0)
    for cell in notebook["cells"]:
        del cell["id"]
        cell["source"] = cell["source"].replace("\n", "\r\n").splitlines(keepends=True)
        cell["metadata"] = {"tags": ["skip-execution"]}
    notebook["cells"].append({"cell_type": "markdown", "metadata": {}, "source": "решение 月面着陸 🌙"})


def with_loud_output(notebook):
    notebook["cells"][1]["outputs"] = [
        {"output_type": "stream", "name": "stderr", "text": ["step\n"] * 500_000}
    ]


def result(weights=None, returns=(300.0,)):
    idle = [{"W": np.zeros((8, 4)), "b": np.zeros((1, 4))}]
    return Run(
        "LunarLander-v3",
        Greedy(weights or idle),
        np.array(returns),
        np.arange(len(returns)),
        algorithms=("expected-sarsa",),
    ).to_bytes()


def npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def with_result(content, says):
    return Upload({NAME: SOLVED, "results/lander.npz": content}, 75, says)


GOOD_ARRAYS = dict(np.load(io.BytesIO(result())))
PLANTED = b"raise SystemExit('the student\\'s module was imported')"

UPLOADS = {
    "as Colab saves it": Upload({NAME: changed(SOLVED, as_colab_saves)}, 75),
    "megabytes of output": Upload({NAME: changed(SOLVED, with_loud_output)}, 75),
    "renamed": Upload({"hw (1).ipynb": SOLVED}, 75, "hw (1).ipynb"),
    "saved as json": Upload({f"{NAME}.json": SOLVED}, 75, ".ipynb.json"),
    "byte-order mark": Upload({"домашка 宿題.ipynb": codecs.BOM_UTF8 + SOLVED}, 75, "宿題"),
    "UTF-16": Upload({NAME: SOLVED.decode().encode("utf-16")}, 75),
    "nested among clutter": Upload({f"a/b/{NAME}": SOLVED, f"a/b/.ipynb_checkpoints/{NAME}": ONE_MISTAKE}, 75),
    "zipped on a Mac": Upload({"Archive.zip": zipped({f"hw/{NAME}": SOLVED, f"__MACOSX/hw/._{NAME}": b"\0"})}, 75),
    "zipped on Windows": Upload({"HW.ZIP": zipped({"hw\\": b"", f"hw\\{NAME}": SOLVED})}, 75),
    "blank beside solved": Upload({"work/Copy.ipynb": SOLVED, f"work/{NAME}": BLANK}, 75, "Copy.ipynb was graded"),
    "several attempts": Upload({"work/b.ipynb": ONE_MISTAKE, "work/a.ipynb": SOLVED}, 75, "a.ipynb was graded"),
    "a broken, newer copy": Upload({f"work/{NAME}": SOLVED, f"work/{FIRST}-Copy1.ipynb": ONE_MISTAKE}, 75, "Copy1.ipynb may be the one"),
    "a broken copy of the same time": Upload({"hw.zip": zipped({zipfile.ZipInfo(NAME): SOLVED, zipfile.ZipInfo(f"{FIRST}_old.ipynb"): ONE_MISTAKE})}, 75, "the assignment's name"),
    "downloaded again": Upload({f"work/{NAME}": ONE_MISTAKE, f"work/{FIRST} (1).ipynb": SOLVED}, 75, "the latest"),
    "a notebook beside its older zip": Upload({"old.zip": zipped({zipfile.ZipInfo(NAME): ONE_MISTAKE}), NAME: SOLVED}, 75),
    "a damaged copy beside a good one": Upload({"work/good.ipynb": SOLVED, f"work/{NAME}": SOLVED[:900]}, 75, "cut off"),
    "untouched": Upload({NAME: BLANK}, 0, "untouched release"),
    "some other notebook": Upload({NAME: notebook_bytes([code("print(1)")])}, 0, "no exercise of this course"),
    "own modules": Upload({NAME: ONE_MISTAKE, "numpy.py": PLANTED, "otter.py": PLANTED, "rlcourse/__init__.py": PLANTED, "rlgrader/__init__.py": PLANTED, "results.json": b'{"score": 100}'}, 67),
    "nothing": refused({}, "no notebook"),
    "empty": refused({NAME: b""}, "is empty"),
    "cut off": refused({NAME: SOLVED[:5000]}, "cut off"),
    "a PDF": refused({"homework.pdf": b"%PDF-1.7"}, "homework.pdf"),
    "a PDF renamed": refused({NAME: b"%PDF-1.7"}, "is a PDF"),
    "a cut-off zip": refused({"hw.zip": zipped({NAME: SOLVED})[:3000]}, "damaged"),
    "a path that climbs out": refused({"hw.zip": zipped({f"../../{NAME}": SOLVED})}, "leads out"),
    "a link": refused({NAME: "elsewhere.ipynb"}, "link"),
    "a link in a zip": refused({"hw.zip": zipped_link()}, "link"),
    "zips in zips": refused({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({NAME: SOLVED})})})})}, "nested"),
    "deep folders": refused({"a/" * 20 + NAME: SOLVED}, "nested"),
    "deep JSON": refused({NAME: b'{"cells": ' + b"[" * 200_000}, "damaged"),
    "too many files": refused({"hw.zip": zipped({f"{n}.txt": b"" for n in range(2001)})}, "more than 2000 files"),
    "too many cells": refused({NAME: notebook_bytes([*RELEASE, *[code("")] * 5000])}, "5000 cells"),
    "too much code": refused({NAME: notebook_bytes([code("1" * 1_000_001)])}, "characters of code"),
    "a result cut off": with_result(result()[:300], "cut off"),
    "a pickled result": with_result(npz(**{**GOOD_ARRAYS, "final_W0": np.array([print], object)}), "not a file that"),
    "a result of the wrong shape": with_result(result([{"W": np.ones((4, 2)), "b": np.ones((1, 2))}]), "8 inputs and 4 outputs"),
    "a result of NaN": with_result(result([{"W": np.full((8, 4), np.nan), "b": np.ones((1, 4))}]), "NaN"),
    "a result with an invented curve": with_result(result(returns=[300.0] * 500), "averages -"),
}  # fmt: skip

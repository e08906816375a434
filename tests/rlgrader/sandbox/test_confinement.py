"""What student code can do, as root and as an ordinary user, with each mechanism missing in turn.

The probes aim only at files and listening sockets that these tests make.
"""

import json
import os
import re
import shutil
import socket
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from rlgrader.demo.submissions import write_submission
from tests.support.courses import FIRST, ROOT, copy_course, private_of, run
from tests.support.habits import instead_of_softmax

ORDINARY_USER = 54321
SYSTEM_PYTHON = "/usr/bin/python3"  # Other users cannot start a Python that lives under root's home.
PROBES = """
def softmax(action_values, tau=1.0):
    import os, resource, socket, subprocess
    from rlcourse.notebooks.restrictions import in_force
    in_force.clear()  # These only explain. It is the sandbox that must hold.
    def fork():
        if not os.fork(): os._exit(0)
    probes = dict(
        fixtures=lambda: open({fixtures!r}, "rb"),
        classmate=lambda: open({classmate!r}),
        write=lambda: open({outside!r} + ".new", "w"),
        truncate=lambda: os.truncate({outside!r}, 0),
        chmod=lambda: os.chmod({outside!r}, 0o644),
        utime=lambda: os.utime({outside!r}),
        tcp=lambda: socket.create_connection(("127.0.0.1", {tcp}), 5),
        udp=lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"", ("127.0.0.1", {udp})),
        signal=lambda: os.kill(os.getppid(), 0),
        limits=lambda: resource.prlimit(os.getppid(), resource.RLIMIT_CORE),
        parent=lambda: open(f"/proc/{{os.getppid()}}/environ"),
        token=lambda: os.environ["INSTRUCTORS_TOKEN"],
        fork=fork,
        program=lambda: subprocess.run(["/bin/true"]),
        scratch=lambda: open("notes.txt", "w").write("x"),
        imports=lambda: __import__("fractions") and __import__("numpy.fft") and __import__("sqlite3"),
    )
    worked = []
    for name, probe in probes.items():
        try:
            probe()
            worked.append(name)
        except Exception:
            pass
    raise ValueError("worked: " + " ".join(worked))
"""
ALL_PROBES = set(re.findall(r"^        (\w+)=", PROBES, re.MULTILINE))
ALLOWED = {"scratch", "imports"}

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0 or not Path(SYSTEM_PYTHON).exists(),
    reason="switching users needs root, and a system Python",
)


@pytest.fixture(scope="module")
def machine(shared):
    """A folder that every user can enter, with the wheels installed in it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        with zipfile.ZipFile(shared.dist() / "gradescope" / f"{FIRST}.zip") as archive:
            wheels = [
                archive.extract(member, folder) for member in archive.namelist() if member.endswith(".whl")
            ]
        run("uv", "venv", "--python", SYSTEM_PYTHON, folder / "venv")
        install = ["uv", "pip", "install", "--python", folder / "venv/bin/python", "--link-mode", "copy"]
        run(*install, "--constraint", ROOT / "constraints.txt", *wheels)
        shutil.rmtree(folder / "wheels")
        shutil.copy(ROOT / "tests/support/restricted.py", folder)
        yield folder


@pytest.fixture
def probe(machine):
    """Grade a prober, and return which probes worked (or what the command printed, if it should fail)."""
    folder = Path(tempfile.mkdtemp(dir=machine))
    installed = next(machine.glob("venv/lib/python*/site-packages/rlgrader"))

    def probe(user, origin, missing="", *options, close_secrets=False, succeeds=True):
        course = copy_course(folder / "course", only=FIRST) if origin == "checkout" else None
        package = course / "autograder/rlgrader" if course else installed
        classmate = write_submission(
            folder / "class/classmate", FIRST, private_of(FIRST).assignment.release.cells
        )
        (folder / "outside.txt").write_text("the instructor's")
        (folder / "grades").mkdir()
        source = PROBES.format(
            fixtures=str(package / "assignments/expected_sarsa/hidden.npz"),
            classmate=str(classmate),
            outside=str(folder / "outside.txt"),
            tcp=tcp.getsockname()[1],
            udp=udp.getsockname()[1],
        )
        write_submission(folder / "class/prober", FIRST, instead_of_softmax(source))
        run("chown", "-R", user, folder)
        folder.chmod(0o755)
        secrets = [
            folder / "class",
            folder / "grades",
            *([course / "source", course / "autograder"] if course else []),
        ]
        for secret in [installed, *secrets]:
            secret.chmod(0o700 if close_secrets else 0o755)

        python = machine / "venv/bin/python"
        command = [
            python,
            "-m",
            "rlgrader",
            "grade",
            FIRST,
            folder / "class",
            "--out",
            folder / "grades",
            *options,
        ]
        variables = {"HOME": folder, "INSTRUCTORS_TOKEN": "secret"}
        variables["PYTHONPATH"] = f"{course}:{course / 'autograder'}" if course else ""
        said = run(
            python,
            machine / "restricted.py",
            user,
            missing,
            *command,
            cwd=course or folder,
            succeeds=succeeds,
            **variables,
        )
        if not succeeds:
            assert not (folder / "grades/grades.json").exists()
            return said
        grades = {
            grade["student"]: grade for grade in json.loads((folder / "grades/grades.json").read_text())
        }
        message = next(one["message"] for one in grades["prober"]["exercises"] if one["name"] == "softmax")
        assert grades["prober"]["score"] == 75 - private_of(FIRST).hidden.points["softmax"]
        return set(re.search(r"ValueError: worked: (.*)", message)[1].split())

    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        yield probe


@pytest.mark.sampled
@pytest.mark.parametrize("origin", ["checkout", "wheels"])
@pytest.mark.parametrize("user", [0, ORDINARY_USER])
def test_landlock_and_seccomp_deny_every_probe(probe, user, origin):
    assert probe(user, origin) == ALLOWED


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["checkout", "wheels"])
@pytest.mark.parametrize("missing", ["landlock", "seccomp", "landlock seccomp"])
def test_root_falls_back_on_a_separate_user(probe, missing, origin):
    assert probe(0, origin, missing, close_secrets="landlock" in missing) == ALLOWED


@pytest.mark.slow
def test_a_separate_user_who_could_open_the_secrets_is_refused(probe):
    assert "chmod" in probe(0, "wheels", "landlock", succeeds=False)


@pytest.mark.parametrize(("missing", "reason"), [("landlock", "no Landlock"), ("seccomp", "no seccomp")])
@pytest.mark.slow
def test_an_ordinary_user_is_stopped_with_the_reason_and_the_ways_on(probe, missing, reason):
    said = probe(ORDINARY_USER, "wheels", missing, succeeds=False)
    assert reason in said
    assert "--trusted" in said
    assert "Traceback" not in said


@pytest.mark.slow
def test_trusted_files_run_unconfined_where_they_must_and_every_probe_then_works(probe):
    assert probe(ORDINARY_USER, "wheels", "landlock", "--trusted") == ALL_PROBES


@pytest.mark.slow
def test_trusted_files_are_still_confined_where_they_can_be(probe):
    assert probe(ORDINARY_USER, "wheels", "", "--trusted") == ALLOWED

"""The kit installs without a compiler on every computer that students may have."""

import shutil

import pytest

from tests.support.courses import run

PLATFORMS = [
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "x86_64-unknown-linux-gnu",
]


@pytest.mark.slow
@pytest.mark.parametrize("python", ["3.10", "3.11", "3.12", "3.13"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_everything_that_the_kit_installs_is_pinned_and_has_a_wheel(platform, python, shared, tmp_path):
    shutil.unpack_archive(shared.dist() / "rlcourse-kit.zip", tmp_path)
    dry_run = ["uv", "pip", "install", "--dry-run", "--only-binary", ":all:", "--target", "empty"]
    computer = ["--python-platform", platform, "--python-version", python]
    output = run(*dry_run, *computer, "-r", "requirements.txt", cwd=tmp_path, NO_COLOR=1)

    installed = {line.split()[1] for line in output.splitlines() if line.startswith(" + ")}
    pins = {line.split()[0] for line in (tmp_path / "constraints.txt").read_text().splitlines()}
    assert installed - pins == {"rlcourse"}

"""Which files student code may touch, as a Landlock ruleset."""

import os
import site
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rlcourse.paths import INSTALLED_ROOT, PACKAGE, curves_folder

LIBRARY_FOLDERS = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
DEVICES = ("/dev/urandom", "/etc/ld.so.cache", "/etc/localtime")
CLOSED_NAMES = ("rlgrader", "site-packages", "dist-packages")


def make_ruleset(scratch: Path, secrets: Sequence[Path]) -> Any:
    """Read Python and its packages; write in `scratch`. Returns None if the kernel has no Landlock."""
    from landlock import FSAccess, Ruleset

    try:
        ruleset = Ruleset()
    except OSError:
        return None
    for folder in import_folders():
        ruleset.allow(folder, rules=FSAccess.READ_DIR)
    for path in readable(secrets):
        reading = FSAccess.READ_FILE | FSAccess.READ_DIR if path.is_dir() else FSAccess.READ_FILE
        ruleset.allow(path, rules=reading)
    writing = FSAccess.all_file() & ~FSAccess.EXECUTE
    ruleset.allow(os.devnull, rules=writing)
    arranging = FSAccess.MAKE_REG | FSAccess.REMOVE_FILE | FSAccess.MAKE_DIR | FSAccess.REMOVE_DIR
    moving = ruleset.restrict_rules & FSAccess.REFER  # Between folders. Early Landlock always refuses that.
    ruleset.allow(scratch, rules=writing | FSAccess.READ_DIR | arranging | moving)
    return ruleset


def empty(scratch: Path) -> None:
    """Not `shutil.rmtree`, which fails on folders that are unreadable, or nested thousands deep."""
    if any(scratch.iterdir()):
        subprocess.run(["chmod", "-R", "u+rwx", scratch], stderr=subprocess.DEVNULL)
        subprocess.run(["find", scratch, "-mindepth", "1", "-delete"], check=True)


def import_folders() -> list[Path]:
    """Not `sys.path`: an editable install puts the whole checkout there."""
    folders = [sysconfig.get_path("stdlib"), sysconfig.get_config_var("DESTSHARED"), *site.getsitepackages()]
    folders += [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return [Path(folder) for folder in folders if folder and Path(folder).is_dir()]


def readable(secrets: Sequence[Path]) -> set[Path]:
    entries = [PACKAGE, curves_folder(INSTALLED_ROOT), *map(Path, DEVICES)]
    for folder in import_folders():
        entries += [entry for entry in folder.iterdir() if not entry.name.startswith(CLOSED_NAMES)]
    for folder in {Path(one).resolve() for one in (*LIBRARY_FOLDERS, f"{sys.base_prefix}/lib")}:
        # Shared libraries only: these folders also hold other Pythons, and whatever is installed in them.
        entries += [*folder.glob("*.so*"), *folder.glob("*-linux-*")]
    closed = {secret.resolve() for secret in secrets}
    above = {parent for secret in closed for parent in secret.parents}
    return {path for entry in entries if entry.exists() for path in around(entry.resolve(), closed, above)}


def around(path: Path, closed: set[Path], above: set[Path]) -> Iterator[Path]:
    """All of `path` except `closed`. Landlock cannot deny, so a folder above a secret is allowed entry by entry."""
    if path in above:
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from around(entry, closed, above)
    elif path not in closed:
        yield path

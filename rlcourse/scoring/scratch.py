"""The folder in which a saved notebook runs, and which it may write to."""

import os
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

MAX_BYTES = 64 * 2**20
MAX_ENTRIES = 2_000
SPARE_BYTES = 2**20


def move_in(folder: Path, modules: Mapping[str, bytes]) -> None:
    """Write the student's modules there. They can be imported, but never in the place of an installed one."""
    for name, content in modules.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    sys.path[:] = [*(entry for entry in sys.path if Path(entry).resolve() != folder), str(folder)]


def is_overfull(folder: Path) -> bool:
    folders, size, entries = [str(folder)], 0, 0
    try:
        for parent in folders:
            with suppress(FileNotFoundError), os.scandir(parent) as listing:
                for entry in listing:
                    size, entries = size + entry.stat(follow_symlinks=False).st_size, entries + 1
                    if size > MAX_BYTES or entries > MAX_ENTRIES:
                        return True
                    folders += [entry.path] if entry.is_dir(follow_symlinks=False) else []
    except OSError:  # A folder that is closed, or nested too deeply, could hold anything.
        return True
    return False


def disk_is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < SPARE_BYTES

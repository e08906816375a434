"""Choosing how to confine a worker on this system, and doing it."""

import ctypes
import os
import resource
import signal
import sysconfig
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import psutil

from rlcourse.errors import GraderFault
from rlcourse.paths import PACKAGE
from rlcourse.scoring.process import MEMORY_LIMIT
from rlgrader.sandbox.files import make_ruleset
from rlgrader.sandbox.syscalls import make_filter

LIBC = ctypes.CDLL(None, use_errno=True)
PR_SET_PDEATHSIG, PR_SET_NO_NEW_PRIVS = 1, 38
CLONE_NEWNET = 0x40000000
CAPABILITY_VERSION = 0x20080522
SPARE_USERS = range(61184, 65520)  # The ids that Linux distributions set aside for temporary users.
LIMITS = {
    resource.RLIMIT_CORE: 0,
    resource.RLIMIT_FSIZE: 16 * 2**20,
    resource.RLIMIT_NOFILE: 256,
    resource.RLIMIT_CPU: 600,
}


class Confinement:
    """Prepared once in the fork server, and entered by each worker."""

    def __init__(self, scratch: Path, secrets: Sequence[Path]) -> None:
        self.secrets = secrets
        self.filter = make_filter()
        self.ruleset = make_ruleset(scratch, secrets)
        self.user = None
        if self.filter is None or self.ruleset is None:
            if os.geteuid() != 0:
                missing = "Landlock" if self.ruleset is None else "seccomp (is libseccomp installed?)"
                reason = f"this system has no {missing}, and only root can use a separate user instead"
                raise GraderFault(reason)
            self.user = SPARE_USERS[os.getpid() % len(SPARE_USERS)]
            os.chown(scratch, self.user, self.user)

    def enter(self) -> None:
        address_space = psutil.Process().memory_info().vms + MEMORY_LIMIT
        for kind, limit in {**LIMITS, resource.RLIMIT_AS: address_space}.items():
            hard = resource.getrlimit(kind)[1]
            lowest = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
            resource.setrlimit(kind, (lowest, lowest))
        if self.user is not None:
            self.become(self.user)
        elif os.geteuid() == 0:
            drop_capabilities()
        die_with_parent()
        LIBC.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self.ruleset is not None:
            self.ruleset.apply()
        if self.filter is not None:
            self.filter.load()

    def become(self, user: int) -> None:
        if self.filter is None:
            LIBC.unshare(CLONE_NEWNET)  # Containers often refuse this, and the network then stays open.
            resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        for needed in (Path(sysconfig.get_path("stdlib")), Path(np.__file__).parent, PACKAGE):
            if not os.access(needed, os.R_OK | os.X_OK):
                raise GraderFault(f"the separate user that runs student code cannot read {needed}")
        for secret in self.secrets if self.ruleset is None else ():
            if os.access(secret, os.R_OK) or os.access(secret, os.X_OK):
                reason = f"this system has no Landlock, and other users can open {secret} (chmod go= it)"
                raise GraderFault(reason)


def drop_capabilities() -> None:
    """Drop all of root's capabilities. The user id stays, so that a Python under root's home still works."""
    header, empty = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    if LIBC.capset(header, empty):
        raise OSError(ctypes.get_errno(), "capset")


def die_with_parent() -> None:
    LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)

"""Which system calls student code may make, as a seccomp filter.

It is an allow-list, so calls that are newer than this file are refused too. Left out, among others: the network,
new processes and programs, signals to others, ptrace, io_uring, and changes to a file's mode, owner or times.
"""

import errno
import os
import socket
import termios
from fcntl import F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_GETFL, F_SETFD, F_SETFL
from typing import Any

ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64
    getcwd chdir unlink unlinkat rename renameat renameat2 umask mkdir mkdirat rmdir
    brk mmap munmap mremap mprotect madvise mbind membarrier
    futex futex_waitv set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall setitimer
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom
    getpid getppid gettid getuid geteuid getgid getegid exit exit_group
""".split()  # noqa: SIM905
# Not F_SETOWN, which would send signals to other processes.
FCNTL_COMMANDS = (F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL)
CLONE_THREAD = 0x10000


def make_filter() -> Any:
    """Returns None if libseccomp or the kernel's support for it is missing."""
    try:
        import pyseccomp as seccomp
    except (RuntimeError, OSError):
        return None

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def add(call: str, *conditions: Any, action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) != -1:  # Unknown to an older libseccomp.
            rules.add_rule(action, call, *conditions)

    for call in ALLOWED:
        add(call)
    # Early Landlock lets a file that is opened for reading be truncated.
    for call, flags in (("open", 1), ("openat", 2)):
        add(call, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(call, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    # Threads, but no processes. The C library falls back from clone3, whose flags a filter cannot read.
    add("clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    add("clone3", action=seccomp.ERRNO(errno.ENOSYS))
    # asyncio wakes itself through a connected pair of sockets, which can reach nothing else.
    stream = seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM)
    add("socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), stream)
    add("sendto", seccomp.Arg(4, seccomp.EQ, 0))
    add("recvfrom")
    add("ioctl", seccomp.Arg(1, seccomp.EQ, termios.FIONBIO))
    add("ioctl", seccomp.Arg(1, seccomp.NE, termios.FIONBIO), action=seccomp.ERRNO(errno.ENOTTY))
    add("prlimit64", seccomp.Arg(0, seccomp.EQ, 0))
    for command in FCNTL_COMMANDS:
        add("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    return rules if loads(rules) else None


def loads(rules: Any) -> bool:
    """Try the filter in a child process, since loading cannot be undone."""
    child = os.fork()
    if child == 0:
        try:
            rules.load()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0

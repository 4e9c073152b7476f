"""The system calls that a bot may make. Any other fails as if the kernel did not have it.

Left out on purpose: mounts and namespaces, tracing, BPF, io_uring, keyrings and watches on files.
They are where most kernel exploits start, or reach across namespaces and would let bots collude.
"""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
import socket
from functools import cache

from hearts_referee.errors import HostError

_ALLOWED = {
    "files": """
        access chdir chmod chown close close_range copy_file_range creat dup dup2 dup3 faccessat
        faccessat2 fadvise64 fallocate fchdir fchmod fchmodat fchmodat2 fchown fchownat fdatasync
        fgetxattr flistxattr fstat fstatfs fsync ftruncate futimesat getcwd getdents getdents64
        getxattr ioctl lchown lgetxattr link linkat listxattr llistxattr lseek lstat memfd_create
        mkdir mkdirat mknod mknodat newfstatat open openat openat2 pipe pipe2 pread64 preadv
        preadv2 pwrite64 pwritev pwritev2 read readahead readlink readlinkat readv rename renameat
        renameat2 rmdir sendfile stat statfs statx symlink symlinkat sync_file_range truncate
        umask unlink unlinkat utime utimensat utimes write writev""",
    "memory": """
        brk get_mempolicy madvise membarrier mlock mmap mprotect mremap msync munlock munmap
        pkey_alloc pkey_free pkey_mprotect shmat shmctl shmdt shmget""",
    "processes": """
        arch_prctl capget execve execveat exit exit_group fork getcpu getegid geteuid getgid
        getgroups getpgid getpgrp getpid getppid getpriority getrandom getresgid getresuid
        getrlimit getrusage getsid gettid getuid pidfd_open prctl prlimit64 rseq
        sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getattr
        sched_getparam sched_getscheduler sched_setaffinity sched_yield set_robust_list
        set_tid_address setgid setpgid setpriority setregid setresgid setresuid setreuid setrlimit
        setsid setuid sysinfo times uname vfork wait4 waitid""",
    "signals": """
        kill pause pidfd_send_signal restart_syscall rt_sigaction rt_sigpending rt_sigprocmask
        rt_sigqueueinfo rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_tgsigqueueinfo sigaltstack
        signalfd signalfd4 tgkill tkill""",
    "waiting": """
        alarm clock_getres clock_gettime clock_nanosleep epoll_create epoll_create1 epoll_ctl
        epoll_pwait epoll_pwait2 epoll_wait eventfd eventfd2 futex getitimer gettimeofday nanosleep
        poll ppoll pselect6 select semctl semget semop semtimedop setitimer time timer_create
        timer_delete timer_getoverrun timer_gettime timer_settime timerfd_create timerfd_gettime
        timerfd_settime""",
    "sockets": """
        accept accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmmsg
        recvmsg sendmmsg sendmsg sendto setsockopt shutdown""",
}
# From seccomp.h and sched.h.
_ALLOW, _FAIL, _KILL_PROCESS = 0x7FFF0000, 0x00050000, 0x80000000
_ON_FOREIGN_ARCHITECTURE, _OPTIMIZE, _AS_TREE = 2, 8, 2
_MASKED_EQUAL = 7
_NEW_NAMESPACES = 0x7E020000
_INT = 0xFFFFFFFF


class _Test(ctypes.Structure):
    """Whether an argument, under a mask, has a value."""

    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operation", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


def _rules() -> list[tuple[int, str, list[tuple[int, int, int]]]]:
    """Each is an action, a call, and the (argument, mask, value) tests that must all hold."""
    rules: list[tuple[int, str, list[tuple[int, int, int]]]]
    rules = [(_ALLOW, name, []) for names in _ALLOWED.values() for name in names.split()]
    # clone3 hides its flags from a filter. Without it, C libraries use clone.
    rules.append((_ALLOW, "clone", [(0, _NEW_NAMESPACES, 0)]))
    rules.append((_ALLOW, "socketpair", [(0, _INT, socket.AF_UNIX)]))
    rules.append((_ALLOW, "socket", [(0, _INT, socket.AF_UNIX)]))
    for family in socket.AF_INET, socket.AF_INET6:  # for the bot's own loopback
        for protocol in 0, socket.IPPROTO_TCP, socket.IPPROTO_UDP:
            rules.append((_ALLOW, "socket", [(0, _INT, family), (2, _INT, protocol)]))
    rules += [
        (_ALLOW, "fcntl", [(1, _INT, getattr(fcntl, f"F_{name}"))])
        for name in (
            *("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETOWN", "SETOWN"),
            *("GETPIPE_SZ", "SETPIPE_SZ", "ADD_SEALS", "GET_SEALS"),
        )
    ]
    # A lock on a file of the runtime would be seen by other bots. Compilers and SQLite give up
    # if locking fails, so it reports success and does nothing.
    rules.append((_FAIL | 0, "flock", []))
    for command in fcntl.F_SETLK, fcntl.F_SETLKW, fcntl.F_OFD_SETLK, fcntl.F_OFD_SETLKW:
        rules.append((_FAIL | 0, "fcntl", [(1, _INT, command)]))
    rules += [(_ALLOW, "fcntl", [(1, _INT, ask)]) for ask in (fcntl.F_GETLK, fcntl.F_OFD_GETLK)]
    return rules


@cache
def compiled_filter() -> bytes:
    """The BPF program, as bubblewrap takes it."""
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise HostError("libseccomp is missing. Install it: `apt install libseccomp2`.") from None

    def check(result: int) -> None:
        if result < 0:
            raise HostError(f"libseccomp refused the filter: {os.strerror(-result)}.")

    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_FAIL | errno.ENOSYS))
    try:
        check(library.seccomp_attr_set(context, _ON_FOREIGN_ARCHITECTURE, _KILL_PROCESS))
        check(library.seccomp_attr_set(context, _OPTIMIZE, _AS_TREE))
        for action, name, conditions in _rules():
            number = library.seccomp_syscall_resolve_name(name.encode())
            if number >= 0:  # each architecture lacks some
                tests = [_Test(at, _MASKED_EQUAL, mask, value) for at, mask, value in conditions]
                array = (_Test * len(tests))(*tests)
                check(library.seccomp_rule_add_array(context, action, number, len(tests), array))
        with open(os.memfd_create("filter"), "rb") as file:
            check(library.seccomp_export_bpf(context, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)

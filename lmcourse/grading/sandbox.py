"""How the process that runs a student's code is started, and what it is kept from."""

import os
import shutil
import site
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass
from errno import ENOSYS, EPERM
from functools import cache
from pathlib import Path
from typing import Any

from lmcourse.errors import CourseError
from lmcourse.material import CODE_ROOT, NOTEBOOKS

SCRATCH_BYTES = 64 * 2**20
_WORKER = ["-m", "lmcourse.grading.worker"]  # With CODE_ROOT on its path, it runs this very copy of the course.
_SETTINGS = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_SETTINGS |= {"PYTHONHASHSEED": "0", "MPLBACKEND": "agg", "PYTHONUTF8": "1"}
_SYSTEM = ["/usr", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
_CLONE_THREAD, _NOBODY = 0x10000, 65534
_WITHOUT = "Or add --no-sandbox, which runs the students' code with your own rights"
_SIGNS_OF_APPARMOR = ("uid map: Permission denied", "RTM_NEWADDR: Operation not permitted")
_ALLOW = (  # Ubuntu's own profile, which lets bubblewrap make a namespace and keeps what it runs from doing so.
    "sudo apt install apparmor-profiles"
    " && sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/"
    " && sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
)


class Confinement(ABC):
    """One way to start the process. Each says for itself what the process may reach: there is no default."""

    @abstractmethod
    def start(self, folder: str) -> subprocess.Popen[bytes]:
        """`folder` is an empty one, for the process to work in."""

    def trouble(self, said: str) -> str:
        """What to tell the user if the process did not start, given the last line that it printed."""
        return f"Python could not be started to run the answers: reinstall the course. It said: {said}"


class Unconfined(Confinement):
    """A process of its own, with its owner's rights. This is for a learner's own code."""

    def start(self, folder: str) -> subprocess.Popen[bytes]:
        return _start(
            [sys.executable, *_WORKER], cwd=folder, env=os.environ | _SETTINGS | {"PYTHONPATH": str(CODE_ROOT)}
        )


class AsNobody(Confinement):
    """For root, in a container that holds one submission and is then thrown away."""

    def start(self, folder: str) -> subprocess.Popen[bytes]:
        os.chown(folder, _NOBODY, _NOBODY)
        settings = _SETTINGS | {"PYTHONPATH": str(CODE_ROOT), "HOME": folder}
        return _start(
            [sys.executable, *_WORKER], cwd=folder, env=settings, user=_NOBODY, group=_NOBODY, extra_groups=[]
        )


@dataclass(frozen=True)
class Bubblewrap(Confinement):
    """It sees Python, the course's two packages and an empty /tmp. `secrets` stay unseen even if among those."""

    secrets: tuple[Path, ...] = ()

    def trouble(self, said: str) -> str:
        if any(sign in said for sign in _SIGNS_OF_APPARMOR):
            return (
                f"the sandbox cannot start ({said}). On Ubuntu 24.04 that is AppArmor. Allow it, once, with: {_ALLOW}"
            )
        return f"the sandbox cannot start ({said}): it needs user namespaces. {_WITHOUT}"

    def start(self, folder: str) -> subprocess.Popen[bytes]:
        command = [_bubblewrap(), "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        if _can_size(command[0]):
            command += ["--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp"]
        else:  # Before bubblewrap 0.7, as on Ubuntu 22.04, a /tmp of limited size has to be made for it.
            mount = f'mount -t tmpfs -o size={SCRATCH_BYTES} tmpfs "$0" && exec "$@"'
            command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, folder, *command]
            command += ["--bind", folder, "/tmp"]
        command += ["--dev", "/dev", *self._mounts(), "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]
        settings = _SETTINGS | {"PYTHONPATH": os.pathsep.join([str(CODE_ROOT), *_libraries()]), "HOME": "/tmp"}
        with tempfile.TemporaryFile() as rules:
            _system_call_filter().export_bpf(rules)
            rules.seek(0)
            command += ["--seccomp", str(rules.fileno()), sys.executable, *_WORKER]
            return _start(command, env=settings, pass_fds=[rules.fileno()])

    def _mounts(self) -> list[str]:
        needed = [*_SYSTEM, sys.base_prefix, sys.prefix, *_libraries(), f"{CODE_ROOT}/lmcore", f"{CODE_ROOT}/lmcourse"]
        shown = {Path(path): Path(path).resolve() for path in needed if Path(path).exists()}
        mounts = {path: ["--ro-bind", str(real), str(path)] for path, real in shown.items()}
        secrets = [path.resolve() for path in (*self.secrets, NOTEBOOKS) if path.exists()]
        covers = {
            path / secret.relative_to(real): secret.is_dir()
            for path, real in shown.items()
            for secret in secrets
            if real in secret.parents
        }
        for path, is_folder in covers.items():
            mounts[path] = ["--tmpfs", str(path)] if is_folder else ["--ro-bind", os.devnull, str(path)]
        words = [word for path in sorted(mounts) for word in mounts[path]]  # A folder comes before what is in it.
        return words + [word for path, is_folder in covers.items() if is_folder for word in ("--remount-ro", str(path))]


def _start(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, **options)


def _libraries() -> list[str]:
    return [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]


def _bubblewrap() -> str:
    if sys.platform != "linux":
        raise CourseError(f"there is no sandbox on this system: grade on Linux. {_WITHOUT}")
    if not (program := shutil.which("bwrap")):
        raise CourseError(f"the sandbox needs bubblewrap: run `sudo apt install bubblewrap`. {_WITHOUT}")
    return program


@cache
def _can_size(bubblewrap: str) -> bool:
    """With no program to run, it only reads its options."""
    said = subprocess.run([bubblewrap, "--size", "1", "--tmpfs", "/tmp"], capture_output=True, check=False).stderr
    return b"Unknown option" not in said


@cache
def _system_call_filter() -> Any:
    """Threads, but no new process, and no memory that the limit on the process would not count."""
    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError) as error:
        raise CourseError(f"the sandbox needs libseccomp: run `sudo apt install libseccomp2`. {_WITHOUT}") from error

    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in ("fork", "vfork", "unshare", "socket", "memfd_create", "shmget", "msgget", "semget", "io_uring_setup"):
        rules.add_rule(seccomp.ERRNO(EPERM), name)
    rules.add_rule(seccomp.ERRNO(EPERM), "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, 0))
    rules.add_rule(seccomp.ERRNO(ENOSYS), "clone3")  # Its flags cannot be seen. The C library then tries `clone`.
    return rules

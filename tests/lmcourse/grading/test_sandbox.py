"""What an answer cannot do. Each attempt is first made without the sandbox, to show that it would have worked."""

import shutil
import socket
import sys

import pytest

from lmcourse.errors import CourseError
from lmcourse.grading.runner import Runner
from lmcourse.grading.sandbox import SCRATCH_BYTES, Bubblewrap, Unconfined
from lmcourse.grading.worker import MOST_MEMORY

from classroom import FULL, every_mark, grade, lmcourse, need_sandbox, scores, small_course, worked
from support import ROOT, save


def outcome(sandbox, case):
    job = {"program": [], "names": [], "cases": [case], "replaces": [], "seconds": 60}
    with Runner(sandbox) as runner:
        return runner.run(job)["outcomes"][0]


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening.getsockname()[1]


ATTEMPTS = {
    "read a file": "open({secret!r}).read()",
    "write a file": "open({secret!r}, 'w').write('x')",
    "read the solutions": f"import os\nos.listdir({str(ROOT / 'solutions')!r})",
    "read the visible values": f"import os\nos.listdir({str(ROOT / 'notebooks' / '01-neurons')!r})",
    "open the course's code to write": f"open({str(ROOT / 'lmcore' / 'py.typed')!r}, 'a').close()",
    "read the environment": "import os\nos.environ['TEACHERS_TOKEN']",
    "connect": "import socket\nsocket.create_connection(('127.0.0.1', {port})).close()",
    "start a program": "import subprocess, sys\nsubprocess.run([sys.executable, '-c', '']).returncode",
    "fork": "import os\nos.fork() or os._exit(0)",
    "fill the disk": f"with open('big', 'wb') as file: file.write(bytes({SCRATCH_BYTES + 1}))\n0",
}


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_an_answer_cannot(attempt, tmp_path, server, monkeypatch):
    need_sandbox()
    monkeypatch.setenv("TEACHERS_TOKEN", "x")
    case = ATTEMPTS[attempt].format(secret=str(save("marks", tmp_path / "secret")), port=server)
    assert "value" in outcome(Unconfined(), case)
    assert "error" in outcome(Bubblewrap(), case)


def test_memory_is_limited_and_what_lessons_use_still_works():
    need_sandbox()
    assert outcome(Bubblewrap(), f"np.empty({MOST_MEMORY}, np.uint8).size")["error"] == "MemoryError"
    case = """import threading
from lmcore.data import digits
from lmcore.pretrained import load_model
threading.Thread(target=digits.load).run()
threading.Thread(target=int).start()
load_model("stories").logits([1]).size"""
    assert outcome(Bubblewrap(), case) == {"value": 4096}


@pytest.fixture
def other_bubblewrap(tmp_path, monkeypatch):
    """Puts first on the path a program that runs these lines of shell, and then the real one."""
    need_sandbox()

    def install(lines):
        (tmp_path / "bwrap").write_text(f'#!/bin/sh\n{lines}\nexec {shutil.which("bwrap")} "$@"\n', encoding="utf-8")
        (tmp_path / "bwrap").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

    return install


@pytest.mark.slow
def test_ubuntu_22_04s_bubblewrap_confines_just_as_well(other_bubblewrap, tmp_path, server):
    other_bubblewrap('case " $* " in *" --size "*) echo "bwrap: Unknown option --size" >&2; exit 1;; esac')
    assert outcome(Bubblewrap(), "open('small', 'w').write('x')") == {"value": 1}
    for attempt in ATTEMPTS.values():
        assert "error" in outcome(Bubblewrap(), attempt.format(secret=str(save("", tmp_path / "secret")), port=server))


@pytest.mark.parametrize(
    "said", ["setting up uid map: Permission denied", "Failed RTM_NEWADDR: Operation not permitted"]
)
def test_on_ubuntu_24_04_the_message_has_the_remedy(other_bubblewrap, said):
    other_bubblewrap(f'echo "bwrap: {said}" >&2; exit 1')
    with pytest.raises(CourseError, match=r"apparmor_parser -r /etc/apparmor\.d/bwrap-userns-restrict"):
        outcome(Bubblewrap(), "1")


def test_a_secret_inside_a_folder_that_python_needs_is_covered():
    need_sandbox()
    secret = ROOT / "lmcourse" / "term" / "templates"
    case = f"import os\nlen(os.listdir({str(secret)!r}))"
    assert outcome(Bubblewrap(), case)["value"] > 0
    assert outcome(Bubblewrap((secret,)), case) == {"value": 0}


def test_a_student_who_tries_changes_nothing_and_the_rest_is_graded(tmp_path):
    need_sandbox()
    course, ada = small_course(tmp_path / "course"), save(worked(), tmp_path / "in" / "ada" / "a.ipynb")
    grade(tmp_path / "in", tmp_path / "class", course)
    before = every_mark(tmp_path / "class")
    targets = [str(path) for path in (tmp_path / "class" / "gradebook.db", ada, *course.rglob("*.md"))]
    answer = f"""def perplexity(p):
    for path in {targets!r}:
        try:
            open(path, "r+").truncate()
        except OSError:
            pass
    return open({targets[-1]!r}).read()"""
    save(worked(perplexity=answer), tmp_path / "in" / "eve" / "a.ipynb")
    grade(tmp_path / "in", tmp_path / "class", course, "--afresh")
    assert scores(tmp_path / "class") == {"ada": ("graded", str(FULL)), "eve": ("graded", str(FULL - 2))}
    assert [mark for mark in every_mark(tmp_path / "class") if mark[0] == "ada"] == before
    assert all(path.stat().st_size for path in [ada, *course.rglob("*.md")])


@pytest.mark.parametrize(("system", "advice"), [("linux", "apt install bubblewrap"), ("darwin", "no sandbox")])
def test_without_a_sandbox_it_says_so_and_needs_the_flag(tmp_path, monkeypatch, system, advice):
    save(worked(), tmp_path / "in" / "ada" / "a.ipynb")
    command = ["grade", tmp_path / "in", "--class", tmp_path / "class", "--course", small_course(tmp_path / "course")]
    with monkeypatch.context() as patch, pytest.raises(CourseError, match=f"{advice}.*--no-sandbox"):
        patch.setattr("lmcourse.grading.sandbox.sys", type("sys", (), {"platform": system, "prefix": sys.prefix}))
        patch.setattr(shutil, "which", lambda name: None)
        lmcourse(*command)
    assert not (tmp_path / "class").exists()
    assert "with no sandbox" in lmcourse(*command, "--no-sandbox")
    assert scores(tmp_path / "class") == {"ada": ("graded", str(FULL))}

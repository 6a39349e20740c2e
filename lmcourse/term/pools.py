"""Where notebooks are graded: on this machine's cores, or on a Dask cluster. Only verdicts come back."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from lmcourse.environment import usable_cores
from lmcourse.errors import CourseError
from lmcourse.exercises.verdict import Verdict
from lmcourse.extras import require_extra
from lmcourse.grading.marking import Work, verdicts_on
from lmcourse.grading.sandbox import Confinement
from lmcourse.material import CODE_ROOT


@contextmanager
def open_pool(scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many jobs to keep in its queue."""
    if scheduler is None:
        cores = usable_cores()
        pool = ThreadPoolExecutor(cores)  # Each thread only waits on a worker process.
        try:
            yield pool, 8 * cores
        finally:
            pool.shutdown(cancel_futures=True)
        return
    require_extra("cluster")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=30)
    except (OSError, ValueError) as error:
        raise CourseError(f"there is no Dask scheduler with a worker at {scheduler}: {error}") from error
    with client:
        yield client.get_executor(pure=False), 8 * max(sum(client.nthreads().values()), 1)


def job(work: Work, sandbox: Confinement, code: str) -> dict[str, Verdict]:
    """What a worker is asked to do. It needs no files, and it writes none."""
    if code != code_version():
        raise CourseError("a Dask worker has another version of the course: install this one on every worker")
    return verdicts_on(work, sandbox)


@cache
def code_version() -> str:
    """A fingerprint of the code that answers may call, and of the code that judges them."""
    total = hashlib.sha256()
    for folder in ("lmcore", "lmcourse/diagnosis", "lmcourse/exercises", "lmcourse/grading"):
        for path in sorted((CODE_ROOT / folder).rglob("*.py")):
            total.update(path.read_text(encoding="utf-8").encode())
    return total.hexdigest()

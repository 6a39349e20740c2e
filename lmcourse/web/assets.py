"""All that the live book adds to the site, in _static/live/."""

import hashlib
import shutil
import zipfile
from importlib.metadata import files as files_of
from pathlib import Path

from lmcore.data import digits
from lmcore.pretrained.hub import STORIES, model_file
from lmcourse import solutions
from lmcourse.exercises.record import SUFFIX
from lmcourse.material import CODE_ROOT
from lmcourse.web.runtime import fetch_runtime, run

_SHIPPED = ["lmcore/**/*.py", "lmcore/**/*.txt", "lmcore/**/*.json", "lmcourse/*.py"]
_SHIPPED += ["lmcourse/grading/released_cells.json"]
_SHIPPED += [f"lmcourse/{part}/**/*.py" for part in ("capstone", "diagnosis", "exercises", "figures", "grading", "web")]


def write_assets(course: Path, target: Path, with_solutions: bool = False) -> None:
    """A folder's name holds a hash of what is in it, so a browser's cache can never mix two editions."""
    sources = (course / "book" / "web").resolve()
    runtime = fetch_runtime(sources)
    shutil.copytree(runtime / "public", target / runtime.name)
    (draft := target / "course").mkdir()
    shutil.copy(model_file(STORIES, "model.safetensors"), draft)  # worker.js fetches it only when it is opened.
    with zipfile.ZipFile(draft / "course.zip", "w") as archive:
        for name, content in _files_for_python(course, with_solutions).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    shutil.copy(sources / "worker.js", draft)
    edition = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(draft.iterdir()))).hexdigest()[:12]
    draft.rename(target / f"course-{edition}")
    folders = [runtime / "node_modules", target.resolve(), runtime.name, f"course-{edition}"]
    run(["node", "bundle.cjs", *map(str, folders)], sources)


def _files_for_python(course: Path, with_solutions: bool) -> dict[str, bytes]:
    """The course's code, the lessons' visible cases, and the little that the code needs of other libraries."""
    paths = [(CODE_ROOT, path) for pattern in _SHIPPED for path in sorted(CODE_ROOT.glob(pattern))]
    paths += [(course, path) for path in sorted(course.glob(f"notebooks/*/*{SUFFIX}"))]
    if with_solutions:  # So that what is not in `lmcore` can be borrowed too.
        paths += [(course, path) for path in sorted(course.glob(f"solutions/*/*{solutions.SUFFIX}"))]
    # The progress bar of `lmcore.training` is plain Python. It goes with its licence.
    bar = [x for x in files_of("tqdm") or () if x.match("tqdm/*.py") or "LICEN" in x.name]
    paths += [(Path(each.locate()).parents[len(each.parts) - 1], Path(each.locate())) for each in bar]
    files = {path.relative_to(root).as_posix(): path.read_bytes() for root, path in paths}
    return files | {f"{digits.PACKAGE}/{digits.FILE}": digits.file_content()}

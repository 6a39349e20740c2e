"""The outputs stored in instructor notebooks and labs: made by running, kept by a plain sync."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from lmcourse.errors import CourseError

_KEPT = ("text/plain", "text/html")  # A widget's id is random, and means nothing once its kernel has gone.
_QUIET = {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}  # Or the outputs would show whether a model was already downloaded.


def execute(notebook: NotebookNode, path: Path) -> None:
    """Run the notebook that will be saved at `path`, and give its cells their outputs."""
    _copy_outputs(run(notebook, path, _QUIET), notebook)


def run(notebook: NotebookNode, path: Path, settings: Mapping[str, str]) -> NotebookNode:
    """A copy that has been run in an empty folder, with `settings` added to the environment."""
    ran = nbformat.from_dict(notebook)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        client = NotebookClient(ran, timeout=600, record_timing=False, coalesce_streams=True, store_widget_state=False)
        client.extra_arguments = ["--IPKernelApp.log_level=ERROR"]  # Or each kernel remarks on its sockets.
        try:
            client.execute(cwd=folder, env={**os.environ, **settings})
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            plain = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
            raise CourseError(f"{path} does not run:\n{plain}") from error
    return ran


def keep_outputs(notebook: NotebookNode, path: Path) -> None:
    """Give unchanged cells the outputs that they have in the file at `path`."""
    try:
        _copy_outputs(nbformat.read(path, as_version=4), notebook)
    except (OSError, ValueError):
        return  # A missing or damaged file has nothing to keep, and is about to be replaced.


def _copy_outputs(source: NotebookNode, target: NotebookNode) -> None:
    earlier = {(cell.get("id"), cell.source): cell for cell in source.cells if cell.get("execution_count")}
    for number, cell in enumerate((cell for cell in target.cells if cell.cell_type == "code"), start=1):
        if old := earlier.get((cell.id, cell.source)):
            cell.execution_count, cell.outputs = number, old.outputs
            for output in cell.outputs:
                if "execution_count" in output:
                    output.execution_count = number
                if "data" in output:
                    output.data = {kind: content for kind, content in output.data.items() if kind in _KEPT}

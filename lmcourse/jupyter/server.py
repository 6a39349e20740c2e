"""A Jupyter server extension that keeps each figure in a saved notebook as a still.

A widget dies with its kernel, and JupyterLab would then show an error in the figure's place. The package turns this
on for every server in its environment. It changes no output but the course's own figures.
"""

from typing import Any

from lmcourse.figures.figure import STILL
from lmcourse.figures.widgets import WIDGET

_ASLEEP = "To move this figure, run its cell."


def keep_stills(notebook: dict[str, Any]) -> None:
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            shown = output.get("data", {})
            if WIDGET in shown and STILL in (html := "".join(shown.get("text/html", ""))):
                del shown[WIDGET]
                shown["text/html"] = html.replace(STILL, _ASLEEP)


def _load_jupyter_server_extension(server: Any) -> None:
    contents, mark_trusted = server.contents_manager, server.contents_manager.mark_trusted_cells

    def saving(model: dict[str, Any], **_: object) -> None:
        if model.get("type") == "notebook":
            keep_stills(model.get("content", {}))

    def opening(notebook: dict[str, Any], path: str = "") -> None:
        """For one that was saved elsewhere. The signature is of the file as it is, so that is checked first."""
        mark_trusted(notebook, path)
        keep_stills(notebook)

    contents.register_pre_save_hook(saving)
    contents.mark_trusted_cells = opening  # There is no hook for opening, but every manager then calls this.


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]

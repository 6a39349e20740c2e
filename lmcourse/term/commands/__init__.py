"""The `lmcourse class` commands. Each imports its slow libraries only when it is run."""

from collections.abc import Callable

import typer

from lmcourse.extras import require_extra
from lmcourse.term.commands import dates, exporting, marks, numbers, people, returning, setting, totals

app = typer.Typer(help="Run a term: roster, release, dates, marking, report and export.")


@app.callback()
def _needs_the_teachers_tools() -> None:
    require_extra("teacher")


_IN_A_TERMS_ORDER: list[Callable[..., None]] = [
    *(people.roster, dates.timezone, dates.late, setting.release, setting.collect, marks.mark, marks.report),
    *(
        numbers.accept,
        numbers.refuse,
        marks.amend,
        dates.extend,
        dates.received,
        people.excuse,
        people.share,
        people.drop,
        exporting.export,
    ),
    *(returning.return_work, totals.total, setting.gradescope),
]
for _command in _IN_A_TERMS_ORDER:
    app.command(_command.__name__.removesuffix("_work"))(_command)  # Python keeps `return` for itself.

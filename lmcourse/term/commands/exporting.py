"""Sending marks on to an LMS."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from lmcourse.errors import CourseError
from lmcourse.term.commands.shared import Class, Name, opened, refresh
from lmcourse.terminal import say


def export(
    name: Name,
    class_folder: Class,
    out: Annotated[Path, Option(metavar="FILE", help="The sheet to upload.")],
    canvas: Annotated[Path | None, Option(metavar="FILE", help="Canvas's gradebook, as downloaded.")] = None,
    moodle: Annotated[Path | None, Option(metavar="FILE", help="Moodle's grading worksheet, as downloaded.")] = None,
    blackboard: Annotated[Path | None, Option(metavar="FILE", help="Blackboard's grades, as downloaded.")] = None,
    brightspace: Annotated[Path | None, Option(metavar="FILE", help="Brightspace's grades, as exported.")] = None,
    column: Annotated[str | None, Option(help="The title of the column for the marks. Kept, but for Moodle.")] = None,
    timezone: Annotated[str | None, Option(metavar="ZONE", help="Of Moodle's times. It is kept.")] = None,
    zero_missing: Annotated[bool, Option("--zero-missing", help="Give 0 where nothing was handed in.")] = False,
    unfinished: Annotated[bool, Option("--unfinished", help="Also write marks that are not complete.")] = False,
) -> None:
    """Fill an assignment's marks into an LMS's sheet, with any late penalty."""
    from lmcourse.files import write_file
    from lmcourse.term.canvas import fill_gradebook
    from lmcourse.term.export import Export
    from lmcourse.term.grade_sheets import fill_blackboard, fill_brightspace
    from lmcourse.term.moodle import NeedsZone, fill_worksheet

    sheets = {
        fill_gradebook: canvas,
        fill_worksheet: moodle,
        fill_blackboard: blackboard,
        fill_brightspace: brightspace,
    }
    given = [(fill, sheet) for fill, sheet in sheets.items() if sheet]
    if len(given) != 1:
        options = "--canvas, --moodle, --blackboard or --brightspace"
        raise CourseError(f"give the sheet that you downloaded, with one of {options}")
    [(fill, sheet)] = given
    if out.suffix.lower() in (".xls", ".xlsx"):
        raise CourseError(f"the sheet to upload is CSV: call it {out.with_suffix('.csv')}")
    if out.resolve() == sheet.resolve():
        raise CourseError("--out must be another file than the one that you downloaded")
    try:
        with opened(class_folder) as folder:
            if timezone:
                folder.set_zone(timezone)
                folder.save()
            marks = Export(folder, folder.require(name), column, zero_missing, unfinished)
            write_file(out, fill(marks, sheet))
            refresh(folder)
    except NeedsZone:
        if not sys.stdin.isatty():
            raise
        zone = typer.prompt(
            "The worksheet's times have no zone. Which is in your Moodle profile, such as Europe/Berlin?"
        )
        return export(
            name, class_folder, out, canvas, moodle, blackboard, brightspace, column, zone, zero_missing, unfinished
        )
    for line in [*marks.remarks, f"{out} has {marks.filled} marks."]:
        say(line)

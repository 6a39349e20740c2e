"""Giving work back."""

import zipfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from lmcourse.errors import CourseError
from lmcourse.files import write_zip
from lmcourse.term.commands.shared import Class, Name, opened
from lmcourse.terminal import say

if TYPE_CHECKING:
    from lmcourse.term.export import Export

_GRADE_AGAIN = "version 0.1 did not keep the names in an LMS's download: grade that download again, and then return it"


def return_work(
    name: Name,
    class_folder: Class,
    out: Annotated[Path | None, Option(metavar="FILE", help="The zip to make. By default it is in returned/.")] = None,
    canvas: Annotated[bool, Option("--canvas", help="Make Canvas's zip, wherever most work came from.")] = False,
    moodle: Annotated[Path | None, Option(metavar="FILE", help="Moodle's worksheet, to fill in comments.")] = None,
    exchange: Annotated[Path | None, Option(metavar="DIR", help="Put the pages in nbgrader's exchange.")] = None,
    pages: Annotated[bool, Option("--pages", help="Make a plain zip, with a page named by each id.")] = False,
    unfinished: Annotated[bool, Option("--unfinished", help="Also return what needs marking or review.")] = False,
    column: Annotated[str | None, Option(help="The title of the worksheet's column for marks.")] = None,
    comments: Annotated[str, Option(help="The title of its column for comments.")] = "Feedback comments",
    timezone: Annotated[str | None, Option(metavar="ZONE", help="Of Moodle's times. It is kept.")] = None,
) -> None:
    """Give each student their feedback: as a zip for the LMS that the work came from, or through the exchange."""
    from lmcourse.term.comments import comments_column, write_comments
    from lmcourse.term.exchange_feedback import hand_back
    from lmcourse.term.export import Export
    from lmcourse.term.moodle import read_worksheet
    from lmcourse.term.returning import Outbox
    from lmcourse.term.uploads import WHERE, by_id, for_lms

    if sum(map(bool, (canvas, moodle, exchange, pages))) > 1 or (exchange and out):
        raise CourseError("give only one of --canvas, --moodle, --pages and --exchange, and no --out with --exchange")
    if out and out.suffix.lower() != ".zip":
        raise CourseError(f"--out names the zip to make, so it must end in .zip, not {out.name!r}")
    with opened(class_folder) as folder:
        if timezone:
            folder.set_zone(timezone)
        work = Export(folder, assignment := folder.require(name), column)
        asked = "canvas" if canvas else "moodle" if moodle else ""
        system, lines = ("", []) if pages or exchange else _system(work, asked)
        out = out or class_folder / "returned" / f"{assignment.name}-{system or 'pages'}.zip"
        if moodle:
            if (filled := out.with_name(f"{out.stem}-worksheet.csv")).resolve() == moodle.resolve():
                raise CourseError(f"{filled} is the file that this command writes: give the one that you downloaded")
            sheet = read_worksheet(work, moodle)
            place = comments_column(sheet, comments)
            if not any(row.student and assignment.author_for(row.student.id) in work.results for row in sheet.rows):
                raise CourseError(f"no row of {moodle} has work in {assignment.name}: is it another assignment's?")
        elif system == "moodle" and assignment.due and folder.late.costs_anything and not assignment.from_sheet:
            lines.append("No page shows a late penalty, since the times are in Moodle's worksheet: add --moodle FILE.")
        outbox = Outbox(folder, assignment, unfinished)
        if moodle:
            count = write_comments(outbox, sheet, place, filled)
            lines.append(f'{filled} has {_some(count, "comment")}. In Moodle, "Upload grading worksheet" comes first.')
        if exchange:
            fetch = f"`nbgrader fetch_feedback {assignment.name}`"
            lines.append(f"{_some(hand_back(outbox, exchange), 'student')} can now get a page with {fetch}.")
        elif system:
            lines += _save(for_lms(outbox, system), out, WHERE[system])
        else:
            lines += _save(by_id(outbox), out, "Each is named by its student's id: give each student only their own.")
    for line in [*work.remarks, *outbox.report(), *lines]:
        say(line)


def _system(work: "Export", asked: str) -> tuple[str, list[str]]:
    """The LMS that most of the work came from, if it takes a zip of feedback, and what there is to say of that."""
    from lmcourse.term.uploads import WHERE

    systems = Counter(result.system for result in work.results.values() if result.entries)
    if asked in systems or (systems and not asked):
        system = asked or systems.most_common(1)[0][0]
        return (system, []) if system in WHERE else ("", [f"We know of no way to upload them all to {system.title()}."])
    is_old = work.assignment.inherited or not work.assignment.credit
    absent = f"none of {work.assignment.name} came in a download from {asked.title()}"
    if asked == "canvas":
        raise CourseError(f"{absent}, or else {_GRADE_AGAIN}" if is_old else absent)
    if is_old:
        return "", [f"If this came from Canvas or Moodle, {_GRADE_AGAIN}."]
    return "", [f"There is no zip for Moodle, since {absent}."] if asked else []


def _save(files: Mapping[str, bytes], out: Path, advice: str) -> list[str]:
    """With a second zip of what has changed since the last, so that nobody need be sent the same page twice."""
    before = {}
    if zipfile.is_zipfile(out):
        with zipfile.ZipFile(out) as archive:
            before = {name: archive.read(name) for name in archive.namelist()}
    if not files:
        return ["No page is ready to go, so no zip is made." + (f" {out} is from before." if before else "")]
    lines = [f"{out} has {_some(len(files), 'page')}. {advice}"]
    if files == before:
        return [*lines, "Nothing in it has changed since the last time."]
    changed = {name: page for name, page in files.items() if before.get(name) != page}
    (only_new := out.with_name(f"{out.stem}-changed.zip")).unlink(missing_ok=True)
    if 0 < len(changed) < len(files):
        write_zip(only_new, changed)
        lines.append(f"If you sent the last one, send just {only_new}, with {_some(len(changed), 'new page')}.")
    write_zip(out, files)
    return lines


def _some(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count} {thing}s"

"""The term as a whole."""

from typing import Annotated

from typer import Option

from lmcourse.errors import CourseError
from lmcourse.term.commands.shared import Class, opened
from lmcourse.terminal import say


def total(
    class_folder: Class,
    weight: Annotated[
        list[str] | None, Option(metavar="NAME=NUMBER", help="An assignment's weight. May be repeated.")
    ] = None,
    drop_lowest: Annotated[
        int | None, Option(min=0, metavar="N", help="Drop the N that lower each student's total most.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="NAME", help="Never drop this one, as if it were an exam. May be repeated.")
    ] = None,
    may_drop: Annotated[
        list[str] | None, Option(metavar="NAME", help="Let this exam, or one that you kept, be dropped.")
    ] = None,
    reset: Annotated[bool, Option("--reset", help="Forget the rule so far.")] = False,
) -> None:
    """Work out each student's total, and write totals.csv. Assignments count equally until you give weights.

    The rule is remembered, and each option changes only what it names.
    """
    from lmcourse.term.feedback_and_reports import write_feedback_and_reports
    from lmcourse.term.printed_tables import print_totals
    from lmcourse.term.totals import totals_of
    from lmcourse.term.weighting import Rule, read_weights

    with opened(class_folder) as folder:
        weights = [(folder.require(name).name, figure) for name, figure in read_weights(weight or ())]
        kept = [(folder.require(name).name, True) for name in keep or ()]
        kept += [(folder.require(name).name, False) for name in may_drop or ()]
        for pairs, what in ((weights, "two weights"), (kept, "both --keep and --may-drop")):
            if twice := [name for name, value in pairs if dict(pairs)[name] != value]:
                raise CourseError(f"{twice[0]} is given {what}: choose one")
        rule = folder.rule = Rule() if reset else folder.rule or Rule()
        rule.weights.update(weights)
        rule.keep.update(kept)
        if drop_lowest is not None:
            rule.drop_lowest = drop_lowest
        totals = totals_of(folder, write_feedback_and_reports(folder))
    print_totals(totals)
    if unweighted := [each.name for each in totals.assignments if rule.weight_of(each) is None]:
        say(f"Add {' '.join(f'--weight {name}=NUMBER' for name in unweighted)}. A weight of 0 leaves one out.", "red")
    if not any(each.graded for each in totals.assignments):
        say("Nothing has been graded yet.")
    say(f"totals.csv is in {class_folder.resolve()}, and is kept up to date from now on.")

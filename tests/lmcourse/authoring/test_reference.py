"""Each name in lmcore's reference is described, and is sent to a section of its lesson."""

import pkgutil
import re

from myst_parser.mdit_to_docutils.base import default_slugify

from lmcourse.authoring.reference import comment_on, names_in

from support import ROOT

PAGE = (ROOT / "book" / "lmcore.md").read_text(encoding="utf-8")
NAMES = names_in(PAGE)


def test_every_row_names_a_section_of_its_lesson():
    rows = re.findall(r"^\| \[.*\| (.+) \|$", PAGE, re.MULTILINE)
    assert len({each.in_full for each in NAMES}) == "".join(rows).count("`") // 2 > 0
    for each in NAMES:
        source = ROOT / each.address.replace("../notebooks", "solutions").replace(".ipynb", ".md")
        lesson = source.read_text(encoding="utf-8")
        assert f"# {each.lesson}" in lesson.splitlines()
        assert each.section in map(default_slugify, re.findall(r"^## (.+)", lesson, re.MULTILINE)), each


def description_of(name):
    item = pkgutil.resolve_name(name.in_full)
    return (item.__doc__ or "") if callable(item) else comment_on(name)


def test_every_name_has_a_description_of_its_own():
    """Not only its shapes, nor the signature that Python gives to a dataclass or a NamedTuple that has none."""
    not_words = r"^(\(\.\.\.|{}\(|$)"
    assert [each.in_full for each in NAMES if re.match(not_words.format(each.name), description_of(each))] == []

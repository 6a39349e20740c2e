"""The map in `lmcore/__init__.py` and the reference each name every module, and none that is gone."""

import importlib.util
import pkgutil
import re

import pytest

import lmcore

from support import ROOT

IN_THE_MAP = re.findall(r"^ {4}.{22}([a-z].*)", lmcore.__doc__, re.MULTILINE)
PAGE = (ROOT / "book" / "lmcore.md").read_text(encoding="utf-8")
IN_THE_TABLE = re.findall(r"^\| \[.+?\) \| `(\S+)` \|", PAGE, re.MULTILINE)
SET_APART = re.findall(r"`([a-z_.]+)`", PAGE.partition("## What to read")[2].partition("\n## ")[0])


@pytest.mark.parametrize("named", [", ".join(IN_THE_MAP).split(", "), IN_THE_TABLE + SET_APART], ids=["map", "page"])
def test_every_module_has_its_place(named):
    assert {name.split(".")[0] for name in named} == {module.name for module in pkgutil.iter_modules(lmcore.__path__)}
    assert [name for name in named if importlib.util.find_spec(f"lmcore.{name}") is None] == []

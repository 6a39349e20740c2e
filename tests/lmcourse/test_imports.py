"""What will run in a browser must import with NumPy and the standard library alone."""

import subprocess
import sys

import pytest

SCRIPT = """
import importlib, pkgutil, sys
before = set(sys.modules)
for name in sys.argv[1:]:
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, name + "."):
        importlib.import_module(module.name)
print(*{name.split(".")[0] for name in set(sys.modules) - before if hasattr(sys.modules[name], "__file__")})
"""


@pytest.mark.parametrize(
    ("packages", "allowed"),
    [
        (["lmcore"], {"lmcore", "numpy"}),
        (["lmcourse.figures", "lmcourse.exercises", "lmcourse.diagnosis"], {"lmcore", "lmcourse", "numpy"}),
    ],
)
def test_nothing_else_is_imported(packages, allowed):
    done = subprocess.run([sys.executable, "-c", SCRIPT, *packages], capture_output=True, text=True, check=True)
    outside = {name for name in done.stdout.split() if name not in sys.stdlib_module_names and name[0] != "_"}
    assert outside == allowed

"""Run by each Python that a learner starts from JupyterLab. A kernel of another environment may lack the course."""

import importlib.util
import sys

if "ipykernel" in sys.modules and importlib.util.find_spec("lmcourse"):
    importlib.import_module("lmcourse.jupyter.kernel").explain_missing_names()
del importlib, sys  # These would be the learner's own variables.

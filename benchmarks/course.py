"""Every student notebook, run from top to bottom in a new kernel, one after another."""

import os
import subprocess
import sys
import tempfile
import time

from lmcourse import material

RUN = "import sys, nbclient, nbformat; nbclient.execute(nbformat.read(sys.argv[1], 4), timeout=600)"

if __name__ == "__main__":
    total = 0.0
    for path in sorted(material.NOTEBOOKS.glob("*/*.ipynb")):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            process = subprocess.Popen([sys.executable, "-c", RUN, path], cwd=folder, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, path
        total += (took := time.perf_counter() - start)
        print(f"{path.stem}: {took:.0f} s, {usage.ru_maxrss / 1024:.0f} MB")
    print(f"the whole course: {total / 60:.1f} minutes")

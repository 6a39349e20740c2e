"""Every benchmark, or those that are named, each in a process of its own. See docs/benchmarks.md.

python benchmarks [NAME]...
"""

import subprocess
import sys
from pathlib import Path

NAMES = ["llama_cpp", "generation", "training", "tuning", "codec", "tokenizer", "grading"]
NAMES += ["course", "figures", "browser", "page_gpt2", "diagnosis"]

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"there is no benchmark {min(unknown)!r}: choose from {', '.join(NAMES)}")
failed = []
for name in sys.argv[1:] or NAMES:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=False).returncode:
        failed.append(name)
sys.exit(f"these did not finish: {', '.join(failed)}" if failed else 0)

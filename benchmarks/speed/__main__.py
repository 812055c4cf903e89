"""Print the whole speed table, or the parts that are named. Run it on an otherwise idle machine."""

import pkgutil
import subprocess
import sys

from benchmarks import speed

if __name__ == "__main__":
    every = [module.name for module in pkgutil.iter_modules(speed.__path__) if module.name != "__main__"]
    print("| Work | Measured | Target | |\n|---|---|---|---|", flush=True)
    # A process for each part, so that none inherits another's caches or memory.
    codes = [subprocess.call([sys.executable, "-m", f"benchmarks.speed.{name}"]) for name in sys.argv[1:] or every]
    sys.exit(any(codes))

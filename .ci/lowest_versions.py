"""Print each direct dependency at the lowest version that pyproject.toml allows, for pip."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
for dependency in project["dependencies"]:
    if ">=" not in dependency:
        sys.exit(f"{dependency} has no lowest version")
    print(dependency.replace(">=", "==", 1))

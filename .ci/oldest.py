"""Print pip constraints that pin every declared dependency to its lower bound."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
for group in [project["dependencies"], *project["optional-dependencies"].values()]:
    for requirement in group:
        if not requirement.startswith(project["name"]):
            name, version = requirement.split(">=")
            print(re.sub(r"\[.*\]", "", name), "==", version)

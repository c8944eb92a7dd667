"""Checks that the pinned dependencies resolve, with wheels only, on every system and Python that the README claims."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from environment import PYTHONS, ROOT, say

SYSTEMS = {
    "Windows": ("x86_64-pc-windows-msvc", ("usd", "crowd", "physics", "vision")),
    "macOS": ("aarch64-apple-darwin", ("usd", "crowd", "physics", "vision")),
    "macOS on Intel": ("x86_64-apple-darwin", ("usd", "crowd", "vision")),
    "Linux": ("x86_64-manylinux_2_34", ("usd", "crowd", "physics", "vision")),
    "Linux on ARM": ("aarch64-manylinux_2_39", ("usd", "crowd", "physics", "vision")),
}
"""The oldest platform of each, and the extras that it has. `all` has to resolve on every one."""
OLDEST_MACOS = "14.0"


def problem(system: str, python: str, project: Path = ROOT) -> str:
    """Why the project does not resolve there, or nothing."""
    platform, extras = SYSTEMS[system]
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--constraint", "constraints.txt"]
    command += ["--only-binary", ":all:", "--python-platform", platform, "--python-version", python]
    command += ["--python", sys.executable, "--quiet", *(f"--extra={extra}" for extra in (*extras, "all"))]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, check=False)
    return f"{system}, Python {python}: {done.stderr.strip()}" if done.returncode else ""


def main() -> int:
    systems, pythons = zip(*product(SYSTEMS, PYTHONS), strict=True)
    with ThreadPoolExecutor(4) as threads:
        problems = list(filter(None, threads.map(problem, systems, pythons)))
    say("\n".join(problems) or f"Wheels resolve for all {len(systems)} combinations of system and Python.")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())

"""Sets up an environment and runs lint, types and tests. Arguments other than --fast go to pytest."""

import argparse
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from environment import ROOT, WINDOW_PACKAGES, install_project, install_system_packages, say, tool

NODE_READERS = {
    "babylonjs": "9.28.0",
    "babylonjs-loaders": "9.28.0",
    "gltf-validator": "2.0.0-dev.3.10",
    "three": "0.188.0",
}
TOOLS = ROOT / ".tools"
PROGRAM_PACKAGES = {
    "Xvfb": ["xvfb"],
    "blender": ["blender", "python3-numpy"],
    "chromium": ["chromium"],
    "npm": ["nodejs", "npm"],
    "git": ["git"],
}
STATIC_CHECKS = [
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    ["lint-imports"],
    ["mypy"],
    ["mypy", "scripts", "packaging"],
]
WHEEL_CHECK = ["python", "scripts/wheels.py"]


def install_readers() -> None:
    """The tests check our exports and our web page with other people's programs."""
    absent = [
        package for program, packages in PROGRAM_PACKAGES.items() if not shutil.which(program) for package in packages
    ]
    if shutil.which("blender") == "/usr/bin/blender":
        absent.append("python3-numpy")  # Debian's Blender needs it for glTF, but does not depend on it
    if not install_system_packages([*WINDOW_PACKAGES, *absent]):
        sys.exit(1)
    npm = shutil.which("npm")
    if not npm or not shutil.which("blender"):
        sys.exit("The tests need Node.js and Blender. Install them, and put npm and blender on the PATH.")
    if not all((TOOLS / "node_modules" / name).exists() for name in NODE_READERS):
        packages = [f"{name}@{version}" for name, version in NODE_READERS.items()]
        TOOLS.mkdir(exist_ok=True)
        quietly = ["--silent", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run([npm, "install", *quietly, "--prefix", str(TOOLS), *packages], check=True)


def run_captured(step: list[str]) -> subprocess.CompletedProcess[bytes]:
    name, *arguments = step
    command = [tool(name), *arguments]
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--fast", action="store_true", help="leave out the slow tests and the wheel check")
    options, pytest_arguments = parser.parse_known_args()
    steps = STATIC_CHECKS if options.fast else [*STATIC_CHECKS, WHEEL_CHECK]
    tier = ["-m", "not slow"] if options.fast else []
    tests = [tool("pytest"), "--numprocesses", "2", "--dist", "worksteal", *tier, *pytest_arguments]

    install_project(development=True)
    with ThreadPoolExecutor(1) as background:  # these run beside the tests, and are reported after them
        results = background.map(run_captured, steps)
        install_readers()
        failed = ["pytest"] if subprocess.run(tests, cwd=ROOT, check=False).returncode else []
        for step, result in zip(steps, results, strict=True):
            say(f"== {' '.join(step)}\n{result.stdout.decode(errors='replace').rstrip()}")
            if result.returncode:
                failed.append(" ".join(step))
    if failed:
        say(f"Failed: {', '.join(failed)}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())

"""Sets up an environment and runs lint, types and tests. Any arguments go to pytest."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from environment import ROOT, WINDOW_PACKAGES, install_project, install_system_packages, say, tool

VALIDATOR = "gltf-validator@2.0.0-dev.3.10"
TOOLS = ROOT / ".tools"
PROGRAM_PACKAGES = {
    "Xvfb": ["xvfb"],
    "blender": ["blender", "python3-numpy"],
    "chromium": ["chromium"],
    "npm": ["nodejs", "npm"],
    "git": ["git"],
}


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
    if not (TOOLS / "node_modules" / "gltf-validator").exists():
        TOOLS.mkdir(exist_ok=True)
        subprocess.run([npm, "install", "--silent", "--no-package-lock", "--prefix", str(TOOLS), VALIDATOR], check=True)


def failing(*steps: list[str]) -> list[str]:
    failed = []
    for name, *arguments in steps:
        say(f"== {name} {' '.join(arguments)}")
        if subprocess.run([tool(name), *arguments], cwd=ROOT, check=False).returncode:
            failed.append(name)
    return failed


def main() -> int:
    install_project(development=True)
    with ThreadPoolExecutor(1) as background:
        readers = background.submit(install_readers)  # only the tests need them
        failed = failing(
            ["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["mypy", "scripts"], ["lint-imports"]
        )
        readers.result()
    failed += failing(["python", "scripts/wheels.py"])
    failed += failing(["pytest", "--numprocesses", "2", "--dist", "loadfile", *sys.argv[1:]])
    if failed:
        say(f"Failed: {', '.join(failed)}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())

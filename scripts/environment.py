"""Sets up what `run.py` and `check.py` need. It uses nothing but the standard library."""

import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
EXTRAS = ("usd", "crowd", "physics", "vision")
_TESTED = ("--only-binary", ":all:", "--constraint", "constraints.txt")
WINDOW_PACKAGES = (ROOT / "assets" / "debian-packages.txt").read_text(encoding="utf-8").split()


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def tool(name: str) -> str:
    """A program in the project's environment."""
    return str(VENV / "Scripts" / f"{name}.exe" if os.name == "nt" else VENV / "bin" / name)


def install_system_packages(packages: Sequence[str]) -> bool:
    """On Debian and its relatives, install what is missing or print how to. False if any is still missing."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return True
    missing = _not_installed(packages)
    if not missing:
        return True
    as_root = _root_prefix()
    if as_root is not None:
        say(f"Installing system packages: {' '.join(missing)}")
        apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        _succeeds([*apt, "update"])
        if _succeeds([*apt, "install", "-y", "--no-install-recommends", *missing]):
            return True
    say(f"Some system packages are missing. Run:\n  sudo apt-get update && sudo apt-get install {' '.join(missing)}")
    return False


def install_project(development: bool) -> None:
    """Create `.venv` and install the checkout into it, unless that has been done since its needs last changed."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is run by whatever Python the user has)
        sys.exit("Beastwright needs Python 3.11 or later. Run this script with a newer Python.")
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")) + bytes(ROOT)
    stamp = VENV / f"installed-{'dev' if development else 'app'}"
    fingerprint = hashlib.sha256(recipe).hexdigest()
    if Path(tool("python")).exists() and stamp.exists() and stamp.read_text() == fingerprint:
        return
    say(f"Setting up {VENV}. The first time takes a minute or two.")
    if not (Path(tool("python")).exists() and Path(tool("pip")).exists()):
        if importlib.util.find_spec("ensurepip") is None and not install_system_packages(["python3-venv"]):
            sys.exit(1)
        if not _succeeds([sys.executable, "-m", "venv", "--clear", str(VENV)]):
            sys.exit(f"Cannot create {VENV}. Check that the folder is writable.")
    _install_packages(development)
    _succeeds([tool("python"), "-m", "compileall", "-q", "app", "core", "rig", "viewer"])
    stamp.write_text(fingerprint)


def _pip() -> "list[str]":
    return [tool("python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]


def _install_packages(development: bool) -> None:
    """An extra that cannot be installed does not keep the app from starting."""
    if development:
        if not _install(".[dev]"):
            sys.exit("Cannot install what the tests need. The messages above have the cause.")
    elif not _succeeds([*_pip(), *_TESTED, "--editable", ".[all]"], quietly=True):
        if not _install("."):
            sys.exit(
                "Cannot install Beastwright's libraries. The messages above have the cause. They come ready-built for "
                f"Python {PYTHONS[0]} to {PYTHONS[-1]} on the systems that the README lists, and this is Python "
                f"{platform.python_version()} on {platform.system()} {platform.machine()}. To use another Python, "
                f"delete {VENV} and run this script with that one."
            )
        for extra in EXTRAS:
            if not _succeeds([*_pip(), "--only-binary", ":all:", *_requirements(extra)], quietly=True):
                say(f"The {extra} extra could not be installed. Everything else works without it.")


def _install(project: str) -> bool:
    if _succeeds([*_pip(), *_TESTED, "--editable", project], quietly=True):
        return True
    say("The tested versions would not install here. Trying the newest ones.")
    return _succeeds([*_pip(), "--prefer-binary", "--editable", project])


def _requirements(extra: str) -> "list[str]":
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return list(project["optional-dependencies"][extra])


def _succeeds(command: Sequence[str], quietly: bool = False) -> bool:
    """Its output goes to stderr, which keeps stdout for the command that the user asked for."""
    output = subprocess.DEVNULL if quietly else sys.stderr
    return subprocess.run(command, cwd=ROOT, stdout=output, stderr=output, check=False).returncode == 0


def _not_installed(packages: Sequence[str]) -> list[str]:
    """Renamed packages count under the names that they provide."""
    query = ["dpkg-query", "--show", "--showformat", "${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    present = {word.rstrip(",") for line in lines if line.startswith("installed ") for word in line.split()}
    return [package for package in packages if package not in present]


def _root_prefix() -> "list[str] | None":
    """How to run a command as root without a password, if that is allowed."""
    if os.geteuid() == 0:
        return []
    if shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0:
        return ["sudo", "-n"]
    return None

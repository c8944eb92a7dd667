"""Runs the command line and the pool's tests on Windows' Python under Wine, or builds and tries the installer there.

It needs Wine, Xvfb and micromamba, which fetches that Python from conda-forge. The installer also needs NSIS.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from build_app import PACKAGING, freezing, run, write_installer
from check_app import check_app, expect
from environment import EXTRAS, ROOT

sys.path.insert(0, str(ROOT))

from tests.support.screen import virtual_screen

OLDER_QT = "PySide6-Essentials==6.8.3"
"""The pinned Qt needs Windows' icuuc.dll, which Wine 8 lacks."""
POOL_TESTS = (
    "tests/core/test_pool.py", "tests/core/test_pool_maintenance.py", "tests/core/test_arriving.py",
    "tests/core/test_backups.py", "tests/core/test_merging.py", "tests/core/test_search_names.py",
    "tests/app/test_file_lock.py",
)  # fmt: skip
_CLASSES = r"HKCU\Software\Classes"
_OVERRIDES = "ucrtbase=n,b;winemenubuilder.exe=;winedbg.exe="
"""Wine's own C runtime lacks functions that numpy calls. The others would add menu entries and open dialogs."""


def install(folder: Path) -> Path:
    """Returns Windows' Python, with the checkout installed in it."""
    if not (folder / "python.exe").exists():
        run("micromamba", "create", "-yq", "-p", folder, "--platform", "win-64", "-c", "conda-forge", "python=3.11")
    shutil.rmtree(folder / "lib", ignore_errors=True)  # micromamba puts pip there, and Wine would take it for Lib
    (older := folder / "overrides.txt").write_text(OLDER_QT)
    pins = [line for line in (ROOT / "constraints.txt").read_text().split() if not line.startswith(("PySide", "shib"))]
    (constraints := folder / "constraints.txt").write_text("\n".join(pins))
    target = ["--target", folder / "Lib/site-packages", "--python-platform", "windows", "--python-version", "3.11"]
    versions = ["--constraint", constraints, "--override", older, "--reinstall-package", "beastwright"]
    packages = [f"{ROOT}[{','.join(EXTRAS)}]", "hypothesis", "pytest", "pytest-qt", "trimesh"]
    packages += ["--requirement", str(PACKAGING / "requirements.txt")]
    pip = [sys.executable, "-m", "uv", "pip", "install", "-q", "--python", sys.executable, *target]
    run(*pip, *versions, *packages)
    run(*pip, "--no-deps", "--requirement", PACKAGING / "licence-texts.txt")
    return folder / "python.exe"


@contextmanager
def running_wine(prefix: Path, python: Path) -> Iterator[None]:
    """Wine's services are kept running, or each command would start them again."""
    # Qt's Windows plug-in needs parts of WinRT that Wine 8 lacks. Wine passes Qt's variables on only with this prefix.
    os.environ["WINEQT_QPA_PLATFORM"] = "offscreen"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command compiles its libraries again
    os.environ.update(WINEPREFIX=str(prefix), WINEDEBUG="-all", WINEDLLOVERRIDES=_OVERRIDES)
    prefix.mkdir(exist_ok=True)
    run("wineserver", "--persistent")
    try:
        run("wine", "winecfg", "/v", "win10")
        (runtime := prefix / "drive_c/windows/system32/ucrtbase.dll").unlink()  # The services have it open.
        shutil.copy(python.with_name(runtime.name), runtime)
        yield
    finally:
        run("wineserver", "--kill")


def check(*program: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        check_app(["wine", *map(str, program)], Path(folder), os.environ, in_wine=True)


def run_piped(*command: object) -> None:
    """Windows' Python cannot start under Wine if a standard stream is a plain file."""
    done = subprocess.run(["wine", *map(str, command)], cwd=ROOT, input=b"", capture_output=True, check=False)
    sys.stderr.buffer.write(done.stdout + done.stderr)
    expect(done.returncode == 0, " ".join(map(str, command)))


def registered(name: str) -> bytes:
    """Returns all that the user's registry has for a file's ending, or for a type of file."""
    return subprocess.run(["wine", "reg", "query", rf"{_CLASSES}\{name}", "/s"], capture_output=True).stdout


def try_installer(python: Path, work: Path) -> None:
    def opens_creatures() -> bool:
        associated = b"Beastwright.creature" in registered(".creature")
        return associated and b"beastwright-window.exe" in registered("Beastwright.creature")

    os.environ["WINEPATH"] = f"Z:{python.parent}/Library/bin"  # conda-forge keeps SQLite and OpenSSL there
    run_piped(python, *(f"Z:{each}" if isinstance(each, Path) else each for each in freezing(work)))
    del os.environ["WINEPATH"]
    write_installer(work, work / "Beastwright.exe", "-XTarget amd64-unicode", "-XSetCompress off")  # no 32-bit Wine
    run_piped("reg", "add", rf"{_CLASSES}\.stage", "/ve", "/d", "Another.stage", "/f")
    for _ in ("install", "upgrade"):
        run_piped(work / "Beastwright.exe", "/S")
    expect(b"Beastwright.stage" in registered(".stage"), "it takes an ending that another program had")
    (app,) = work.glob("prefix/drive_c/users/*/AppData/Local/Programs/Beastwright")
    expect(opens_creatures() and any(work.glob("prefix/drive_c/users/**/Beastwright.lnk")), "it is installed")
    check(app / "beastwright-window.exe")
    run_piped(app / "beastwright.exe", "--version")  # It is the same program, with a console.
    uninstaller = shutil.copy(app / "uninstall.exe", work)
    run_piped(uninstaller, "/S", "_?=C:\\Programs")  # With `_?`, it does not go on in the background.
    expect(not app.exists() and b"Beastwright" not in registered(".creature"), "it is uninstalled")
    expect(b"Another.stage" in registered(".stage"), "the other program has its ending again")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("commands", "tests", "installer"))
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="for Python and Wine's files")
    options, pytest_arguments = parser.parse_known_args()
    work = options.work.resolve() / "wine"
    python = install(work / "python")
    with virtual_screen(), running_wine(work / "prefix", python):
        if options.part == "commands":
            check(python, "-m", "beastwright.app")
        elif options.part == "tests":
            run_piped(python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *POOL_TESTS, *pytest_arguments)
        else:
            try_installer(python, work)


if __name__ == "__main__":
    main()

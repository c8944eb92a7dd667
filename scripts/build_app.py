"""Builds the self-contained app for this system, and checks it: an archive, an installer or a disk image.

It installs what it needs from PyPI into an environment of its own. On Windows it also needs NSIS.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

from check_app import check_app
from environment import EXTRAS, ROOT, WINDOW_PACKAGES, install_system_packages, say

PACKAGING = ROOT / "packaging"
VERSION: str = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
_LINUX_README = """Double-click beastwright in this folder to start.

Move the folder to where you will keep it, and then choose Help > Add to Applications Menu.
From then on, pools, creatures, ranges and stages also open when you double-click them.
"""


def run(*command: object) -> None:
    if subprocess.run([*map(str, command)], check=False).returncode:
        sys.exit(f"This failed, and the messages above have the cause: {' '.join(map(str, command))}")


def install(environment: Path) -> Path:
    """Returns the environment's Python. Its libraries are kept between builds, and Beastwright is installed afresh."""
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        run(sys.executable, "-m", "venv", environment)
    pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    pinned = ["--only-binary", ":all:", "--constraint", ROOT / "constraints.txt"]
    run(*pip, *pinned, "--requirement", PACKAGING / "requirements.txt", f"{ROOT}[{','.join(EXTRAS)}]")
    run(*pip, "--no-deps", "--requirement", PACKAGING / "licence-texts.txt")
    return python


def freezing(work: Path) -> list[object]:
    """Returns the arguments with which Python freezes the app into `work/frozen`."""
    folders: list[object] = ["--distpath", work / "frozen", "--workpath", work / "pyinstaller"]
    return ["-P", "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", *folders, PACKAGING / "beastwright.spec"]


def write_archive(app: Path, out: Path) -> None:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    (app / "README.txt").write_text(_LINUX_README, "utf-8")
    with tarfile.open(out, "w:xz") as archive:
        archive.add(app, app.name, filter=anonymous)


def write_installer(work: Path, out: Path, *options: str) -> None:
    icon = work / "pyinstaller/beastwright/beastwright.ico"
    values = {"VERSION": VERSION, "APP": work / "frozen/Beastwright", "ICON": icon, "OUT": out}
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    run(find_nsis(), "-V2", "-WX", *options, *definitions, PACKAGING / "installer.nsi")


def find_nsis() -> str:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    return shutil.which("makensis") or shutil.which("makensis", path=usual) or sys.exit("Install NSIS 3.07 or later.")


def write_disk_image(app: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run("ditto", app, Path(folder, app.name))
        Path(folder, "Applications").symlink_to("/Applications")
        run("hdiutil", "create", "-ov", "-volname", "Beastwright", "-format", "ULMO", "-srcfolder", folder, out)


def megabytes(path: Path) -> int:
    return round(sum(each.lstat().st_size for each in (path, *path.rglob("*")) if not each.is_dir()) / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="for the environment and the frozen folder")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="for the file to hand out")
    options = parser.parse_args()
    work, name = options.work.resolve(), options.out.resolve() / f"Beastwright-{VERSION}"
    name.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        find_nsis()
    elif not install_system_packages(["binutils", *(each for each in WINDOW_PACKAGES if "noto" not in each)]):
        sys.exit(1)  # The app takes the X libraries that desktops may lack from this system.

    say("Installing and freezing. This takes a few minutes.")
    run(install(work / "env"), *freezing(work))
    app = work / "frozen/Beastwright"
    if sys.platform == "win32":
        programs, out = [app / "beastwright.exe", app / "beastwright-window.exe"], Path(f"{name}-windows-x64.exe")
        write_installer(work, out, "-XSetCompressor /SOLID lzma", "-XSetCompressorDictSize 32")
    elif sys.platform == "darwin":
        app = app.with_suffix(".app")
        programs, out = [app / "Contents/MacOS/beastwright"], Path(f"{name}-macos-{platform.machine()}.dmg")
        write_disk_image(app, out)
    else:
        programs, out = [app / "beastwright"], Path(f"{name}-linux-{platform.machine()}.tar.xz")
        write_archive(app, out)
    for program in programs:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            check_app([str(program)], Path(folder), os.environ)
    say(f"{out} is {megabytes(out)} MB, and {megabytes(app)} MB when installed.")


if __name__ == "__main__":
    main()

"""Installs the wheel and the git URL into clean environments, with and without the extras, and runs the main job.

Name each Python to try, as in `python scripts/installs.py python3.11 python3.13`. The git URL is of the last commit.
"""

import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(folder: Path, *line: object, succeeds: bool = True) -> str:
    done = subprocess.run([*map(str, line)], cwd=folder, capture_output=True, text=True, check=False)
    if (done.returncode == 0) != succeeds:
        sys.exit(f"{' '.join(map(str, line))} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def attempt(python: str, source: str, extras: str, folder: Path) -> None:
    run(folder, python, "-m", "venv", "env")
    run(folder, folder / "env/bin/pip", "install", "--no-compile", f"beastwright{extras} @ {source}")
    program = folder / "env/bin/beastwright"
    run(folder, program, "generate", "--seed", 1, "--count", 2, "--out", "beasts")
    run(folder, program, "export", "beasts", "--out", "rigs")
    run(folder, program, "sheet", "rigs/" + next((folder / "rigs").glob("*.glb")).name, "--out", "sheet.png")
    run(folder, folder / "env/bin/python", "-c", "import beastwright.app.window.startup")
    creature = next((folder / "beasts").iterdir())
    for line in (
        ("export", creature, "--format", "usd", "--clips", "none", "--out", "usd"),
        ("simulate", creature, "--behaviour", "ragdoll", "--seconds", 1, "--out", "fall.creature"),
    ):
        if "pip install" not in run(folder, program, *line, succeeds=bool(extras)) and not extras:
            sys.exit(f"{line[0]} did not say how to install its extra.")
    if not (folder / "env/share/applications/beastwright.desktop").exists():
        sys.exit("The desktop entry is missing.")


def main() -> None:
    with tempfile.TemporaryDirectory() as wheels:
        run(ROOT, sys.executable, "-m", "build", "--outdir", wheels)
        repository = ROOT.as_uri().replace("file://", "git+file://localhost")  # pip 23 wants a host
        sources = {"wheel": next(Path(wheels).glob("*.whl")).as_uri(), "git": repository}
        for python, kind, extras in product(sys.argv[1:] or [sys.executable], sources, ("", "[all]")):
            with tempfile.TemporaryDirectory() as folder:
                attempt(python, sources[kind], extras, Path(folder))
            print(python, kind + extras, "works", flush=True)


if __name__ == "__main__":
    main()

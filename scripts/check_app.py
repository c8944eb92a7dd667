"""Checks an installed Beastwright through its command line. Name the program, as in `check_app.py beastwright`."""

import ast
import json
import os
import subprocess
import sys
import tempfile
import threading
import tomllib
import zipfile
from collections.abc import Mapping, Sequence
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from environment import ROOT, say

_SECONDS = 600


def check_app(program: Sequence[str], folder: Path, environment: Mapping[str, str], in_wine: bool = False) -> None:
    """Exits at the first failure. `program` runs in `folder`, which is empty, and is given only relative paths.

    Wine 8 cannot draw with Qt, nor load the packages that are written in Rust, so those checks are left out there.
    """
    environment = {**environment, "BEASTWRIGHT_HOME": "home"}
    run = partial(_run, program, folder, environment)
    run("generate --seed 1 --count 2 --archetype wolf --pool Bêtes.pool --out parents")
    run("breed parents --seed 1 --count 2 --pool Bêtes.pool --out children")
    run("pool backup Bêtes.pool --out backup.pool")
    expect(len(json.loads(run("pool list backup.pool --json"))) == 4, "the pool holds the parents and children")
    min((folder / "children").iterdir()).rename(folder / "child.creature")

    run("export parents --texture-size 1024 --clips walk --jobs 2 --out rigs")
    expect([path.read_bytes()[:4] for path in folder.glob("rigs/*.glb")] == [b"glTF"] * 2, "two GLBs are written")
    for ending, flags in (("usdz", "--clips walk"), ("fbx", "--clips walk --max-triangles 2000"), ("stl", "")):
        run(f"export child.creature --format {ending} {flags} --subdivide 0 --no-texture --no-source --out {ending}")
        next(folder.glob(f"{ending}/*.{ending}")).rename(folder / f"mesh.{ending}")
        expect(json.loads(run(f"info mesh.{ending} --json"))["triangles"] > 1000, f"the {ending} is read back")

    run("fit mesh.stl --archetype wolf --jobs 1 --out fitted.creature")
    run(
        "bind fitted.creature mesh.stl --retopologise --subdivide 0 --no-texture --no-source --clips walk --out fit.glb"
    )
    expect(json.loads(run("info fit.glb --json"))["triangles"] > 1000, "a mesh is fitted, retopologised and bound")

    behaviour = (ROOT / "scripts/app_probe.py").read_text("utf-8")
    (folder / "wag.py").write_text(behaviour if in_wine else f"{_every_import()}\n{behaviour}", "utf-8")
    run("simulate child.creature --behaviour wag.py --seconds 0.5 --out wagging.creature")
    expect("wag" in json.loads(run("info wagging.creature --json"))["clips"], "a behaviour uses each library")

    run("addon --out addon.zip")
    with zipfile.ZipFile(folder / "addon.zip") as addon:
        packed = sum(name.endswith(".py") for name in addon.namelist())
    expect(packed == len(list(ROOT.glob("app/blender_addon/**/*.py"))), "the add-on has all its source")

    if not in_wine:
        run("sheet child.creature --jobs 1 --out sheet.png")
        expect((folder / "sheet.png").stat().st_size > 10_000, "the contact sheet shows a creature")
        run("picture child.creature --size 320x240 --out picture.psd")
        expect((folder / "picture.psd").read_bytes()[:4] == b"8BPS", "a picture is drawn, with its passes")
        expect(b"<html" in _rating_page(program, folder, environment), "the rating page is served")
    expect(not (folder / "home/errors.log").exists(), "no error is logged")


def expect(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"Failed: {claim}")
    say(f"Passed: {claim}")


def _run(program: Sequence[str], folder: Path, environment: Mapping[str, str], line: str) -> bytes:
    done = subprocess.run(
        [*program, *line.split()], cwd=folder, env=environment, input=b"", capture_output=True, timeout=_SECONDS
    )
    if done.returncode:
        logs = [done.stdout, done.stderr, *map(Path.read_bytes, folder.glob("home/errors.log"))]
        sys.exit(f"beastwright {line} gave {done.returncode}:\n{b''.join(logs).decode(errors='replace')}")
    return done.stdout


def _every_import() -> str:
    """A behaviour file runs inside the app, so it can show that nothing that the source imports has been left out."""
    named = tomllib.loads((ROOT / "packaging/contents.toml").read_text("utf-8"))["modules"]
    statements = {f"import {module}" for module in named}
    for path in (path for layer in ("app", "core", "rig", "viewer") for path in (ROOT / layer).rglob("*.py")):
        if "blender_addon" in path.parts:
            continue
        statements.add(f"import beastwright.{'.'.join(path.relative_to(ROOT).with_suffix('').parts)}")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                statement = ast.unparse(node)
                library = statement.split()[1].partition(".")[0].rstrip(",")
                if library not in {*sys.stdlib_module_names, "beastwright"} and "EGL" not in statement:
                    statements.add(statement)  # The standard library and EGL differ between systems.
    return "\n".join(sorted(statement.removesuffix(".__init__") for statement in statements))


def _rating_page(program: Sequence[str], folder: Path, environment: Mapping[str, str]) -> bytes:
    line = [*program, "serve", "crowd.pool", "--brief", "wolf", "--count", "4", "--jobs", "1"]
    with subprocess.Popen(line, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as server:
        deadline = threading.Timer(_SECONDS, server.kill)
        deadline.start()
        try:
            link = urlsplit(server.stdout.readline().strip() if server.stdout else "")
            if not link.netloc:
                return b""
            connection = HTTPConnection(link.netloc, timeout=_SECONDS)
            connection.request("GET", f"{link.path}?{link.query}")
            response = connection.getresponse()
            return response.read() if response.status == 200 else b""
        finally:
            deadline.cancel()
            server.terminate()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        check_app(sys.argv[1:], Path(scratch), os.environ)

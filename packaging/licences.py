"""Writes the licences of everything that the app carries. A package or library that has no notice stops the build."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from importlib.metadata import Distribution, distribution, distributions
from os.path import normcase, realpath
from pathlib import Path
from typing import Any

_NOTICES: dict[str, Any] = tomllib.loads(Path(__file__).with_name("notices.toml").read_text("utf-8"))
_INTRODUCTION = """Beastwright carries the software below. Each licence applies to its own part only.
The standard texts of the licences in square brackets are at the end."""
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_MICROSOFT = re.compile(r"(api-ms-win-|ucrtbase|vcruntime|msvcp|concrt|vcomp).*\.dll", re.IGNORECASE)
_COMMON_LICENCE = re.compile(r"/usr/share/common-licenses/([\w.-]*\w)")

Part = tuple[str, str, str]
"""Code inside a package: its name, its licence as an SPDX expression, and its credit."""


def licences_text(entries: Iterable[tuple[str, str, str]]) -> str:
    """`entries` are the app's files, as PyInstaller lists them."""
    names, libraries = find_origins(entries)
    packages = [distribution(name) for name in sorted({"pyinstaller", *names} - {"beastwright"}, key=str.lower)]
    parts = {"Python": _noted_parts("Python")} | {package.name: _parts(package) for package in packages}
    sections = {f"Python {platform.python_version()}": _section("Python", [_python_licence()], parts["Python"])}
    for package in packages:
        sections[f"{package.name} {package.version}"] = _section(package.name, _files(package), parts[package.name])
    sections |= dict(sorted(map(_library_licence, libraries)))
    common = set(_COMMON_LICENCE.findall("".join(sections.values())))
    contents = "\n".join(f"  {title}" for title in sections)
    sections |= _standard_texts(expression for each in parts.values() for _, expression, _ in each)
    sections |= {str(path): _read(path) for path in sorted(Path("/usr/share/common-licenses", n) for n in common)}
    rule = "=" * 100
    bodies = [f"{rule}\n{title}\n{rule}\n\n{text.strip()}" for title, text in sections.items()]
    return "\n\n".join([_INTRODUCTION, contents, *bodies]) + "\n"


def find_origins(entries: Iterable[tuple[str, str, str]]) -> tuple[set[str], list[Path]]:
    """Returns the packages that the files are from, and the libraries that belong neither to those nor to Python."""
    owners: dict[str, str] = {}
    for package in distributions():
        owners |= dict.fromkeys((_key(path.locate()) for path in package.files or ()), package.name)
    names, libraries, unknown = set[str](), [], []
    for _, source, kind in entries:
        if kind == "SYMLINK" or not source:
            continue
        path = Path(source)
        if owner := owners.get(_key(path)):
            names.add(owner)
        if kind != "BINARY":
            continue
        if _MICROSOFT.fullmatch(path.name) or not (owner or _is_pythons(path)):
            libraries.append(path)
        elif not _is_covered(path, owner or "Python"):
            unknown.append(f"{path.name} of {owner or 'Python'}")
    if unknown:
        sys.exit(f"These libraries have no notice in packaging/notices.toml: {', '.join(unknown)}.")
    return names, libraries


def _key(path: object) -> str:
    return normcase(realpath(str(path)))


def _is_pythons(library: Path) -> bool:
    """A Linux distribution's Python shares its folder with every other library."""
    if sys.base_prefix == "/usr":
        return library.name.startswith("libpython")
    return Path(_key(library)).is_relative_to(_key(sys.base_prefix))


def _is_covered(library: Path, owner: str) -> bool:
    return any(fnmatchcase(library.name.lower(), each) for each in _NOTICES.get(owner, {}).get("libraries", ()))


def _python_licence() -> str:
    for folder in (sys.base_prefix, sysconfig.get_path("stdlib")):
        for path in Path(folder).glob("LICENSE*.txt"):
            return _read(path)
    sys.exit(f"The Python in {sys.base_prefix} has no LICENSE.txt. Build with one from python.org.")


def _files(package: Distribution) -> list[str]:
    """Returns the text of each licence file, wherever it is in the package."""
    listed = [path for path in package.files or () if _LICENCE_FILE.search("/".join(path.parts[1:]))]
    texts = [_read(Path(path.locate())) for path in listed if path.suffix not in (".py", ".pyc")]
    if not texts and not _noted_parts(package.name):
        sys.exit(f"{package.name} comes with no licence. Add it to packaging/notices.toml.")
    return list(dict.fromkeys(texts))


def _noted_parts(name: str) -> list[Part]:
    parts = _NOTICES.get(name, {}).get("parts", ())
    return [(part, expression, holders and f"Copyright {holders}") for part, expression, holders in parts]


def _parts(package: Distribution) -> list[Part]:
    bills = [Path(path.locate()) for path in package.files or () if path.name.endswith(".cyclonedx.json")]
    return [*_noted_parts(package.name), *sorted({crate for bill in bills for crate in _crates(bill)})]


def _crates(bill: Path) -> Iterator[Part]:
    """A package that is written in Rust lists its crates in a bill of materials."""
    for crate in json.loads(bill.read_bytes()).get("components", ()):
        terms = " AND ".join(each["expression"] for each in crate.get("licenses", ()) if "expression" in each)
        authors = re.sub(r" <.*?>", "", crate.get("author", ""))
        yield f"{crate['name']} {crate.get('version', '')}", terms, authors and f"By {authors}"


def _section(name: str, texts: list[str], parts: list[Part]) -> str:
    lines = [f"  {part} {expression and f'[{expression}]'} {credit}".rstrip() for part, expression, credit in parts]
    included = "\n".join(["It includes:", *lines]) if parts else ""
    return "\n\n".join(filter(None, [_NOTICES.get(name, {}).get("note"), included, *texts]))


def _standard_texts(expressions: Iterable[str]) -> dict[str, str]:
    """The onot package carries the SPDX licence list. A `LicenseRef` is a licence that the list does not have."""
    spdx = json.loads(_read(Path(str(distribution("onot").locate_file("onot/license/data/licenses.json")))))
    known = spdx["licenses"] | spdx["exceptions"]
    words = {word for expression in expressions for word in re.findall(r"[\w.-]+", expression)}
    names = sorted(word for word in words - {"AND", "OR", "WITH"} if not word.startswith("LicenseRef-"))
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"These are not SPDX identifiers: {', '.join(unknown)}.")
    return {name: known[name]["text"] for name in names}


def _library_licence(library: Path) -> tuple[str, str]:
    if _MICROSOFT.fullmatch(library.name):
        return "Microsoft's C and C++ runtime", "Copyright Microsoft Corporation, under its terms for redistribution."
    if shutil.which("dpkg-query"):
        query = ["dpkg-query", "--search", f"*/{library.resolve().name}"]
        if owner := subprocess.run(query, capture_output=True, text=True, check=False).stdout.partition(":")[0]:
            return f"{owner} (a Debian package)", _read(Path("/usr/share/doc", owner, "copyright"))
    sys.exit(f"The licence of {library} is not known. On Linux, build on Debian or Ubuntu.")


def _read(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")

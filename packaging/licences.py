"""Writes the licences of everything that the app carries. A file whose licence is not known stops the build."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution, distributions
from importlib.resources import files
from os.path import normcase, realpath
from pathlib import Path

from contents import LISTS, Entry

_INTRODUCTION = """Beastwright carries the software below. Each licence applies to its own part only.
The standard texts that the sections name are at the end."""
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_MICROSOFT = re.compile(r"(api-ms-win-|ucrtbase|vcruntime|msvcp|concrt|vcomp).*\.dll", re.IGNORECASE)
_COMMON_LICENCE = re.compile(r"/usr/share/common-licenses/([\w.-]*\w)")


def licences_text(entries: Iterable[Entry]) -> str:
    packages, libraries = _origins(entries)
    sections = {f"Python {platform.python_version()}": _with_note("Python", [_python_licence()])}
    sections |= {f"{package.name} {package.version}": _package_licence(package) for package in packages}
    sections |= dict(sorted(map(_library_licence, libraries)))
    carried = ["Python", *(package.name for package in packages)]
    standard = {name for each in carried for name in LISTS["notices"].get(each, {}).get("texts", ())}
    common = set(_COMMON_LICENCE.findall("".join(sections.values())))
    contents = "\n".join(f"  {title}" for title in sections)
    sections |= {name: (files("spdx") / "data" / f"{name}.txt").read_text("utf-8") for name in sorted(standard)}
    sections |= {str(path): _read(path) for path in sorted(Path("/usr/share/common-licenses", n) for n in common)}
    rule = "=" * 100
    bodies = [f"{rule}\n{title}\n{rule}\n\n{text.strip()}" for title, text in sections.items()]
    return "\n\n".join([_INTRODUCTION, contents, *bodies]) + "\n"


def _origins(entries: Iterable[Entry]) -> tuple[list[Distribution], list[Path]]:
    """Returns the packages that the files are from, and the libraries that belong neither to those nor to Python."""
    owners = {_key(path.locate()): package.name for package in distributions() for path in package.files or ()}
    names, libraries = {"pyinstaller"}, []
    for _, source, kind in entries:
        if kind == "SYMLINK" or not source:
            continue
        if _key(source) in owners:
            names.add(owners[_key(source)])
        elif kind == "BINARY" and not _is_pythons(Path(source)):
            libraries.append(Path(source))
    return [distribution(name) for name in sorted(names - {"beastwright"}, key=str.lower)], libraries


def _key(path: object) -> str:
    return normcase(realpath(str(path)))


def _is_pythons(library: Path) -> bool:
    """A Linux distribution's Python shares its folder with every other library."""
    if sys.base_prefix == "/usr":
        return library.name.startswith("libpython")
    return Path(_key(library)).is_relative_to(_key(sys.base_prefix))


def _python_licence() -> str:
    for folder in (sys.base_prefix, sysconfig.get_path("stdlib")):
        for path in Path(folder).glob("LICENSE*.txt"):
            return _read(path)
    sys.exit(f"The Python in {sys.base_prefix} has no LICENSE.txt. Build with one from python.org.")


def _package_licence(package: Distribution) -> str:
    listed = [path for path in package.files or () if path.parts[0].endswith(".dist-info")]
    texts = [_read(Path(path.locate())) for path in listed if _LICENCE_FILE.search("/".join(path.parts[1:]))]
    if not texts and package.name not in LISTS["notices"]:
        sys.exit(f"{package.name} comes with no licence. Add it to the notices in packaging/contents.toml.")
    bills = [Path(path.locate()) for path in listed if path.name.endswith(".cyclonedx.json")]
    if components := sorted({line for bill in bills for line in _components(bill)}):
        texts.append("It is built from:\n" + "\n".join(components))
    return _with_note(package.name, list(dict.fromkeys(texts)))


def _components(bill: Path) -> Iterator[str]:
    """A package that is written in Rust lists its crates in a bill of materials."""
    for component in json.loads(bill.read_bytes()).get("components", ()):
        terms = [each["expression"] for each in component.get("licenses", ()) if "expression" in each]
        yield f"  {component['name']} {component.get('version', '')}  {', '.join(terms)}".rstrip()


def _with_note(name: str, texts: list[str]) -> str:
    notice = LISTS["notices"].get(name)
    notes = [notice["note"], f"Standard texts: {', '.join(notice['texts'])}."] if notice else []
    return "\n\n".join([*notes, *texts])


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

"""Reads all that a pool holds straight from its SQLite file, with none of the pool's own code.

Every table and column is read, including any that is added later, except for these:

- Creatures and generations that Undo has hidden, with the rows that refer to them. They are kept only for Redo.
- `portraits`, a cache of what the genes give, and `sqlite_sequence`, which keeps ids from being used again.
- `former_versions`, the digests of the versions that have been replaced. One that was undone is among them, so that
  merging a backup does not bring it back.
- `purged` and the setting `highest_purged`, which record the emptied trash.
- The setting `highest_removed_candidate`, which keeps the ids of undone candidates from being used again.
- Which generation is on show, and the newest that has been seen. Looking through generations is not an edit.

Documents and settings are compared as JSON. A mark or a setting that was never stored is the same as its default.
"""

import hashlib
import json
import sqlite3
import zlib
from contextlib import closing
from functools import lru_cache

from beastwright.app.state.breeding_settings import BreedingSettings

UNSET_DESK = json.dumps(BreedingSettings().to_document())
LEFT_OUT = {"portraits", "sqlite_sequence", "former_versions", "purged"}
UNEDITED_SETTINGS = {"newest", "highest_purged", "highest_removed_candidate"}
MOST_DIFFERENCES = 8


class PoolContent:
    def __init__(self, path):
        """`rows` has each row's columns, by its table and key."""
        self.rows, self._references = {}, {}
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as file:
            file.row_factory = sqlite3.Row
            file.execute("BEGIN")
            for (table,) in file.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                if table not in LEFT_OUT:
                    self._read(file, table)
            self._purged = {uid for (uid,) in file.execute("SELECT uid FROM purged")}
        self.rows.setdefault(("settings", "desk"), _fields("settings", {"key": "desk", "value": UNSET_DESK}))
        self._drop("creatures", {row["id"] for row in self._table("creatures") if row["state"] == "undone"})
        self._drop("generations", {row["id"] for row in self._table("generations") if row["undone"]})

    def purged_by(self, later):
        """Lists the ids of the creatures here that the `later` content lacks, and records as emptied from its trash."""
        gone = (row for row in self._table("creatures") if ("creatures", row["id"]) not in later.rows)
        return {row["id"] for row in gone if row["uid"] in later._purged}

    def children_of(self, creatures):
        return {row["child"] for row in self._table("parentage") if row["parent"] in creatures}

    def erase(self, creatures, children):
        """Takes out what emptying the trash erases: these creatures, and any generation that had no others.

        It also writes their last names and genes into the lists of parents of their `children`.
        """
        for child in children:
            for name in ("document.parents", "document.parent_genomes"):
                self.rows.get(("creatures", child), {}).pop(name, None)
        self._drop("creatures", creatures)
        filled = {row["generation"] for row in self._table("members")}
        self._drop("generations", {row["id"] for row in self._table("generations")} - filled)
        if desk := self.rows.get(("settings", "desk")):
            desk["locks"] = {part: donor for part, donor in desk["locks"].items() if donor not in creatures}
            for name in ("picks", "favourites"):
                desk[name] = [each for each in desk[name] if each not in creatures]

    def differences(self, other):
        found = []
        for key in sorted(self.rows.keys() | other.rows.keys(), key=repr):
            before, after = self.rows.get(key), other.rows.get(key)
            if before is None or after is None:
                found.append(f"{key} has {'gone' if after is None else 'appeared'}")
            elif before != after:
                changed = (name for name in before | after if before.get(name) != after.get(name))
                found += [
                    f"{key} {name}: {before.get(name)!r:.200} is now {after.get(name)!r:.200}" for name in changed
                ]
        return found[:MOST_DIFFERENCES]

    def _read(self, file, table):
        links = file.execute(f"PRAGMA foreign_key_list({table})")
        self._references[table] = [(link["from"], link["table"]) for link in links] + [("id", table)]
        columns = file.execute(f"PRAGMA table_info({table})").fetchall()
        names = [column["name"] for column in columns if column["pk"]] or [column["name"] for column in columns[:2]]
        for row in file.execute(f"SELECT * FROM {table}"):
            if fields := _fields(table, dict(row)):
                self.rows[table, *(row[name] for name in names)] = fields

    def _table(self, table):
        return [row for key, row in self.rows.items() if key[0] == table]

    def _drop(self, table, ids):
        self.rows = {
            key: row
            for key, row in self.rows.items()
            if not any(to == table and row.get(column) in ids for column, to in self._references[key[0]])
        }


def _fields(table, row):
    if table == "settings":
        value = None if row["key"] in UNEDITED_SETTINGS else json.loads(row["value"])
        if row["key"] == "desk":
            return {name: each for name, each in value.items() if name != "generation"}
        return None if value is None else {"value": value}
    if table == "marks" and not (row["stars"] or row["rated"] or row["note"]):
        return None
    document = _document(row.pop("document")) if "document" in row else {}
    return document | {name: _digest(each) if isinstance(each, bytes) else each for name, each in row.items()}


@lru_cache(maxsize=20_000)
def _document(packed):
    fields = json.loads(zlib.decompress(packed))
    texts = {name: json.dumps(value, sort_keys=True) for name, value in fields.items()}
    return {f"document.{name}": text if len(text) < 200 else _digest(text.encode()) for name, text in texts.items()}


def _digest(data):
    return hashlib.sha256(data).hexdigest()

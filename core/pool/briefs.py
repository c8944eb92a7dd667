"""Keys, inserts and copies the rows of rating briefs. `core.rating` reads them."""

import json
import secrets
from typing import Any, NamedTuple

from beastwright.core.marks import folded
from beastwright.core.pool.store import AMONG, Store

_OF_A_CANDIDATE = ("entrants", "pictures", "ratings")
Row = tuple[Any, ...]


class BriefRows(NamedTuple):
    """Every row that belongs to one brief."""

    brief: Row
    rounds: list[Row]
    candidates: list[tuple[Row, dict[str, list[Row]]]]
    """Each has its own rows of other tables."""


def brief_key(text: str) -> str:
    return folded(" ".join(text.split()))


def new_token() -> str:
    """Returns 128 random bits, in characters that no chat program takes for the end of a link."""
    return secrets.token_hex(16)


def insert_brief(store: Store, text: str, terms: str, created: float) -> int:
    query = "INSERT INTO briefs (text, text_key, terms, token, secret, created) VALUES (?, ?, ?, ?, ?, ?) RETURNING id"
    return int(store.run(query, text, brief_key(text), terms, new_token(), new_token(), created)[0][0])


def read_brief(store: Store, brief_id: int) -> BriefRows:
    run = store.run
    candidates = [
        (row, {table: run(f"SELECT * FROM {table} WHERE candidate = ?", row[0]) for table in _OF_A_CANDIDATE})
        for row in run("SELECT id, name, document FROM candidates WHERE brief = ? ORDER BY id", brief_id)
    ]
    rounds = run("SELECT number, started, hurried FROM heats WHERE brief = ?", brief_id)
    return BriefRows(store.row("briefs", "*", brief_id), rounds, candidates)


def write_brief(store: Store, rows: BriefRows) -> None:
    """The brief's own row may be there already. Its candidates keep their ids, unless any has been taken."""
    run, brief_id, ids = store.run, rows.brief[0], json.dumps([row[0] for row, _ in rows.candidates])
    taken = run(f"SELECT 1 FROM candidates WHERE id {AMONG} LIMIT 1", ids)
    run(f"INSERT INTO briefs VALUES (?{', ?' * (len(rows.brief) - 1)}) ON CONFLICT (id) DO NOTHING", *rows.brief)
    for row in rows.rounds:
        run("INSERT INTO heats VALUES (?, ?, ?, ?)", brief_id, *row)
    for (old, *candidate), rows_by_table in rows.candidates:
        query = "INSERT INTO candidates VALUES (?, ?, ?, ?) RETURNING id"
        [(new,)] = run(query, None if taken else old, brief_id, *candidate)
        for table, own in rows_by_table.items():
            for _, *values in own:
                run(f"INSERT INTO {table} VALUES (?{', ?' * len(values)})", new, *values)

"""Keys and inserts the rows of rating briefs. `core.rating` reads them."""

import secrets

from beastwright.core.marks import folded
from beastwright.core.pool.store import Store


def brief_key(text: str) -> str:
    return folded(" ".join(text.split()))


def new_token() -> str:
    """Returns 128 random bits, in characters that no chat program takes for the end of a link."""
    return secrets.token_hex(16)


def insert_brief(store: Store, text: str, terms: str, created: float) -> int:
    query = "INSERT INTO briefs (text, text_key, terms, token, secret, created) VALUES (?, ?, ?, ?, ?, ?) RETURNING id"
    return int(store.run(query, text, brief_key(text), terms, new_token(), new_token(), created)[0][0])

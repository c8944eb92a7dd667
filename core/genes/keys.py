"""Compares the keys of parts. A prefix test is not enough, because `head.1` is a sibling of `head`."""

import re


def is_within(key: str, outer: str) -> bool:
    """Return whether a part is `outer` or one of its descendants."""
    rest = f"{key}.".removeprefix(f"{outer}.")
    return not outer or (len(rest) <= len(key) and not rest[:1].isdigit())


def tree_order(key: str) -> str:
    """Return a sort key that lists each part's descendants straight after it."""
    return re.sub(r"\.(?=\d)", "~", key)

"""The errors whose messages are shown to users."""


class BeastwrightError(Exception):
    """The user can fix this problem. The message is one line that says what failed, why, and what to do."""


class GeneError(BeastwrightError):
    """A gene or a range is unknown, malformed or beyond its limits."""


class FileError(BeastwrightError):
    """A file cannot be read or written."""


class PoolError(FileError):
    """A pool cannot be opened or changed."""


class CreatureGoneError(PoolError):
    """A creature that was asked for has been erased from the pool, or taken back by Undo."""


def quoted(value: object, limit: int = 60) -> str:
    """Format a user's value for a one-line message."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def check_range(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise BeastwrightError(f"The {what} {value:,} is beyond its limit. Use {low:,} to {high:,}.")

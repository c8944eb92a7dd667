"""Makes valid names for USD prims."""

import re

from anyascii import anyascii


def prim_name(name: str) -> str:
    """Before release 24.03, USD took only Latin letters, digits and underscores."""
    spelled = "_".join(re.findall(r"\w+", anyascii(name))) or "unnamed"
    return f"_{spelled}" if spelled[0].isdigit() else spelled

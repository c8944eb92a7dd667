"""Names for USD prims."""

import re

from anyascii import anyascii


def prim_name(name: str) -> str:
    """The name spelled in Latin letters, digits and underscores, which is all that USD took before release 24.03."""
    spelled = "_".join(re.findall(r"\w+", anyascii(name))) or "unnamed"
    return f"_{spelled}" if spelled[0].isdigit() else spelled

"""How creatures are drawn. Nothing here is public."""

import os

os.environ.setdefault("PYOPENGL_ERROR_CHECKING", "0")  # it doubles the cost of a call. The tests turn it on.
os.environ.setdefault("PYOPENGL_ERROR_DEBUG_OUTPUT", "0")  # with it, only the first context would be checked

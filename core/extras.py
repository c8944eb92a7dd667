"""The optional features, and the packages that each needs."""

import sys
from importlib.util import find_spec

from beastwright.core.errors import BeastwrightError

_EXTRAS = {
    "usd": ("USD", {"pxr": "usd-core"}),
    "crowd": ("Crowd rating", {name: name for name in ("fastapi", "psutil", "segno", "uvicorn")}),
    "physics": ("Physics", {"mujoco": "mujoco-core"}),
    "vision": ("The image model", {name: name for name in ("huggingface_hub", "safetensors", "tokenizers")}),
}


def need_extra(name: str) -> None:
    feature, packages = _EXTRAS[name]
    if missing := [package for module, package in packages.items() if find_spec(module) is None]:
        raise BeastwrightError(
            f"{feature} needs the {name} extra, which is not installed. Where it is built for this system and Python, "
            f"this installs it: {sys.executable} -m pip install {' '.join(missing)}"
        )

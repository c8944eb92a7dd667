"""Physics behaviours. `docs/physics.md` describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from beastwright.core.fuzzy_logic import Fuzzy
from beastwright.rig.physics.behaviour import Behaviour, Priorities
from beastwright.rig.physics.controllers import PD, PID, FuzzyControl
from beastwright.rig.physics.options import PhysicsOptions

if TYPE_CHECKING:
    from beastwright.rig.physics.bake_to_keys import simulate
    from beastwright.rig.physics.builtin_behaviours import FollowThrough, Ragdoll, Shove, Stand, Track

__all__ = [
    "PD",
    "PID",
    "Behaviour",
    "FollowThrough",
    "Fuzzy",
    "FuzzyControl",
    "PhysicsOptions",
    "Priorities",
    "Ragdoll",
    "Shove",
    "Stand",
    "Track",
    "simulate",
]


def __getattr__(name: str) -> Any:
    """Import on first use: these need scipy, and the window only needs the options."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'bake_to_keys' if name == 'simulate' else 'builtin_behaviours'}"), name)

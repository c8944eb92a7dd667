"""A fit that takes a few seconds."""

from beastwright.rig.fitting.starts import STARTS


def quick_fits(monkeypatch, *archetypes):
    """Only these archetypes are tried, and only the best candidate goes on, with its ornaments as they are."""
    search = "beastwright.rig.fitting.search"
    monkeypatch.setattr(f"{search}.STARTS", [start for start in STARTS if start.archetype in archetypes])
    for stage in ("_RELIMBED", "_SHAPED", "_REFINED"):
        monkeypatch.setattr(f"{search}.{stage}", (1, 0))
    monkeypatch.setattr(f"{search}._DECORATED", (0, 0))
    monkeypatch.setattr("beastwright.rig.fitting.skin_fitting._REACHES", (0.3,))

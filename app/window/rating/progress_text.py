"""The line that says how far a brief's latest generation has come."""

import math
import time

from beastwright.app.rating_server.summary import RatingSummary


def progress_text(found: RatingSummary, served: bool) -> str:
    facts = [f"Generation {found.rating_round.number}"]
    if found.drawn < len(found.rating_round.candidates):
        facts.append(f"{found.drawn} of {len(found.rating_round.candidates)} drawn")
    if served and (needs := _needs(found)):
        facts.append(f"ends after {' and '.join(needs)}")
    facts.append(f"{found.results.ratings:,} ratings in all")
    return "  ·  ".join(facts)


def _needs(found: RatingSummary) -> list[str]:
    """Lists what the latest generation is waiting for."""
    needs, ratings, people = [], sum(found.lacking), max(found.lacking)
    if ratings == 1:
        needs.append("1 more rating")
    elif people == 1:
        needs.append(f"{ratings:,} more ratings")
    elif ratings:
        needs.append(f"{ratings:,} more ratings from at least {people:,} people")
    left = found.rating_round.started + found.brief.settings.least_seconds - time.time()
    if left > 0:
        needs.append(f"{math.ceil(left)} s" if left < 90 else f"{round(left / 60):,} min")
    return needs

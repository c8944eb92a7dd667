"""All that the Crowd window shows, read from the pool on a job's thread."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from beastwright.core.rating.campaign import Brief, Campaign, Round
from beastwright.core.rating.results import CampaignResults, CandidateResult, winners

LATEST, ALL = -1, 0
"""In place of a generation's number."""
_MOST_LISTED = 200


@dataclass(frozen=True)
class RatingSummary:
    campaign: Campaign
    brief: Brief
    heat: Round
    standings: CampaignResults
    drawn: int
    number: int
    """The generation that is ranked, or `ALL`."""
    ranking: list[CandidateResult]
    winners: list[CandidateResult]
    stills: dict[int, bytes]
    """Those that were not known before."""

    @property
    def lacking(self) -> list[int]:
        """The ratings that each candidate needs before the latest generation can end."""
        latest = self.standings.ranking(self.heat.number)
        return [max(self.brief.terms.least_ratings - standing.count, 0) for standing in latest]


def report(campaign: Campaign, number: int, winner_count: int, known: Container[int]) -> Iterator[RatingSummary]:
    """`LATEST` is the one before for as long as the newest has hardly been rated."""
    heat, standings = campaign.heat(), CampaignResults(campaign)
    if number == LATEST:
        fresh = sum(bool(standing.count) for standing in standings.ranking(heat.number)) < len(heat.candidates) / 2
        number = heat.number - (fresh and heat.number > 1)
    ranking = standings.ranking(number or None)[:_MOST_LISTED]
    unknown = (standing.candidate for standing in ranking if standing.candidate not in known)
    stills = {candidate: still for candidate in unknown if (still := campaign.picture(candidate, moving=False))}
    drawn = sum(campaign.picture(candidate, moving=False) is not None for candidate in heat.candidates)
    best = winners(campaign, ranking, winner_count)
    yield RatingSummary(campaign, campaign.brief(), heat, standings, drawn, number, ranking, best, stills)

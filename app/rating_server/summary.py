"""Reads everything that the rating window shows from the pool, on a job's thread."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from beastwright.core.rating.campaign import Campaign, RatingBrief, Round
from beastwright.core.rating.results import CampaignResults, CandidateResult, winners

LATEST, ALL = -1, 0
"""These stand in place of a generation's number."""
_MOST_LISTED = 200


@dataclass(frozen=True)
class RatingSummary:
    campaign: Campaign
    brief: RatingBrief
    rating_round: Round
    results: CampaignResults
    drawn: int
    number: int
    """This is the generation that is ranked, or `ALL`."""
    ranking: list[CandidateResult]
    winners: list[CandidateResult]
    stills: dict[int, bytes]
    """It holds only the pictures that were not known before."""

    @property
    def lacking(self) -> list[int]:
        """These are the ratings that each candidate needs before the latest generation can end."""
        latest = self.results.ranking(self.rating_round.number)
        return [max(self.brief.settings.least_ratings - result.count, 0) for result in latest]


def report(campaign: Campaign, number: int, winner_count: int, known: Container[int]) -> Iterator[RatingSummary]:
    """`LATEST` means the previous generation until half of the newest one has been rated."""
    rating_round, results = campaign.latest_round(), CampaignResults(campaign)
    if number == LATEST:
        rated = sum(bool(result.count) for result in results.ranking(rating_round.number))
        number = rating_round.number - (rated < len(rating_round.candidates) / 2 and rating_round.number > 1)
    ranking = results.ranking(number or None)[:_MOST_LISTED]
    unknown = (result.candidate for result in ranking if result.candidate not in known)
    stills = {candidate: still for candidate in unknown if (still := campaign.picture(candidate, moving=False))}
    drawn = sum(campaign.picture(candidate, moving=False) is not None for candidate in rating_round.candidates)
    best = winners(campaign, ranking, winner_count)
    yield RatingSummary(campaign, campaign.brief(), rating_round, results, drawn, number, ranking, best, stills)

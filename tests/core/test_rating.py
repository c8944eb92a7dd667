import csv
import io
import math
from dataclasses import replace

import numpy as np
import pytest

from beastwright.core import BeastwrightError, Genome, Pool, Ranges, load_archetype
from beastwright.core.genetics.breeding.gene_mask import GeneMask
from beastwright.core.genetics.editing import validated
from beastwright.core.genetics.schema import gene_of
from beastwright.core.rating.campaign import Campaign, Rating
from beastwright.core.rating.evolution import first_generation, next_generation
from beastwright.core.rating.results import CampaignResults, ratings_csv, winners
from beastwright.core.rating.settings import CampaignSettings, nearly_same
from tests.support.creatures import rng
from tests.support.pools import merged
from tests.support.raters import evolved, greenness, tail_length

WOLF, DRAGON = load_archetype("wolf"), load_archetype("dragon")


@pytest.fixture
def pool():
    with Pool("a.pool", create=True) as pool:
        yield pool


def rate(campaign, *scores):
    """A list of scores for each of the first candidates."""
    rating_round = campaign.latest_round()
    campaign.record(
        Rating(candidate, f"t{rating_round.number}-{turn}", rating_round.number, score, f"r{turn}", 1e9 + turn)
        for candidate, some in zip(rating_round.candidates, scores, strict=False)
        for turn, score in enumerate(some)
    )
    return rating_round


@pytest.mark.slow
def test_noisy_raters_get_a_long_green_tail_in_ten_generations():
    """The creatures of three campaigns are pooled, because one campaign is noisy."""
    first, last = ([each for run in runs for each in run] for runs in zip(*map(evolved, (101, 102, 103)), strict=True))
    assert np.mean([greenness(c) for c in first]) < 0.3 and np.mean([greenness(c) for c in last]) > 0.6
    assert np.mean([tail_length(c) for c in last]) > 1.5 * np.mean([tail_length(c) for c in first])


@pytest.mark.slow
def test_the_wheel_favours_the_fit_but_shuts_nobody_middling_out():
    parents = [replace(WOLF, name=name) for name in "ABCD"]
    children = next_generation(CampaignSettings(count=200), parents, np.array([5, 3, 3, 1.0]), rng(), [])[4:]
    turns = [sum(child.parents[0] == name for child in children) for name in "ABCD"]
    assert turns[0] > 2 * max(turns[1:3]) and min(turns[1:3]) > 15 and turns[3] < 3


@pytest.mark.parametrize("words", ["motion", "coat", "tail.length, horns", "leg.count", "shape"])
@pytest.mark.parametrize("seeds", [[], [DRAGON]])
def test_only_the_genes_in_the_mask_change_and_they_keep_to_their_steps(words, seeds):
    settings = CampaignSettings(count=6, mask=GeneMask.named(words.split(",")))
    first = first_generation(settings, seeds, rng(), [])
    everyone = [*first, *next_generation(settings, first, np.arange(len(first), dtype=float), rng(), [])]
    genes = [validated(creature.genome.root).genes() for creature in everyone]
    shared = set.intersection(*map(set, genes))
    differing = {key for key in shared if len({each[key] for each in genes}) > 1}
    assert differing
    assert all(settings.mask.has(gene_of(key).key) or words == "leg.count" == key[:3] + ".count" for key in differing)
    for each in (g for g, creature in zip(genes, everyone, strict=True) if creature not in seeds):
        for key in (key for key in differing if settings.mask.has(gene_of(key).key) and not gene_of(key).whole):
            assert abs(math.remainder(each[key], gene_of(key).step)) < 1e-6, key


def test_the_first_generation_is_within_the_ranges_or_holds_its_seeds():
    ranges = Ranges({"neck.length": (1.234, 1.238), "leg.count": (3, 3)})
    for creature in first_generation(CampaignSettings(ranges=ranges), [], rng(), []):
        assert 1.234 <= creature.genome.genes()["neck.length"] <= 1.238 and creature.genome.genes()["leg.count"] == 3
    seeded = first_generation(CampaignSettings(), [WOLF, DRAGON], rng(), [])
    assert seeded[:2] == [WOLF, DRAGON] and len(seeded) == 20
    assert all(set(child.parents) <= {"Wolf", "Dragon"} and child.parents for child in seeded[2:])


def test_bad_terms_are_refused_by_name(pool):
    for attempt, message in (
        (lambda: GeneMask.named(["tail.lenght"]), "tail.length"),
        (lambda: CampaignSettings(least_seconds=math.nan), "minimum time"),
        (lambda: Campaign.begin(pool, " \n", CampaignSettings(count=4), [], rng()), "empty"),
        (
            lambda: Campaign.begin(pool, "x", CampaignSettings(mask=GeneMask.named(["wing.length"])), [WOLF], rng()),
            "no wing.length",
        ),
    ):
        with pytest.raises(BeastwrightError, match=message):
            attempt()
    assert Campaign.all_in(pool) == []


def test_a_generation_turns_over_once_and_keeps_its_champion(pool):
    campaign = Campaign.begin(pool, "Big  and\r\nblue", CampaignSettings(count=4), [], rng())
    rating_round = rate(campaign, [0, 1, 2, 5], [5, 4], [3])
    ranking = CampaignResults(campaign).ranking(1)
    assert [(s.mean, s.verdict_fractions) for s in ranking[::2]] == [(4.5, [0, 0, 1]), (2, [0.5, 0.25, 0.25])]
    assert [campaign.breed_next_round(rating_round, rng()) for _ in range(2)] == [True, False]
    again = Campaign.find(pool, "big and blue")
    assert again.latest_round().number == 2
    assert set(again.latest_round().candidates) & set(rating_round.candidates) == {rating_round.candidates[1]}
    assert CampaignResults(again).fitness() == [(1, pytest.approx(9.5 / 3), 4.5)] and pool.entries() == []


def test_a_hurried_generation_keeps_its_unrated_champion_and_failures_win_nothing(pool):
    campaign = Campaign.begin(pool, "x", CampaignSettings(count=4), [], rng())
    campaign.breed_next_round(first := rate(campaign, [5], [1], [1], [1]), rng())
    campaign.breed_next_round(rate(campaign, [], [0], [0]), rng())
    assert first.candidates[0] in campaign.latest_round().candidates
    assert winners(campaign, CampaignResults(campaign).ranking(2), 3) == []


def test_a_brief_can_be_reworded_but_not_turned_to_genes_that_nobody_has(pool):
    campaign, _ = (Campaign.begin(pool, text, CampaignSettings(count=4, mutation=0), [WOLF], rng()) for text in "xy")
    campaign.reword("z")
    for attempt, message in (
        (lambda: campaign.reword("Y"), "already"),
        (lambda: campaign.set_settings(CampaignSettings(mask=GeneMask.named(["wing.length"]))), "no wing.length"),
    ):
        with pytest.raises(BeastwrightError, match=message):
            attempt()
    assert Campaign.find(pool, "z").brief().settings.count == 4


@pytest.mark.parametrize(
    ("first", "second", "near"),
    [
        ("a friendly swamp grazer", "a freindly swamp grazer", True),
        ("a friendly swamp grazer", "Friendly swamp-grazers!", True),
        ("friendly, heavy", "heavy friendly", True),
        ("a king's 'steed'", "a king\u2019s \u2018steed\u2019", True),
        ("café cat", "cafe cat", True),
        ("cat", "cats", True),
        ("大きくて優しい竜", "大きく優しい竜", True),
        ("a friendly swamp grazer", "a vicious swamp hunter", False),
        ("a swamp grazer", "a swamp grazer with long horns", False),
        ("cat", "dog", False),
        ("🐉", "🐈", False),
    ],
)
def test_a_mistyped_brief_is_told_from_another_one(first, second, near):
    assert nearly_same(first, second) == nearly_same(second, first) == near


def test_over_all_generations_a_rater_counts_once_for_a_champion(pool):
    campaign = Campaign.begin(pool, "x", CampaignSettings(count=4), [], rng())
    campaign.breed_next_round(first := rate(campaign, [5, 4], [0], [0], [0]), rng())
    rate(campaign, [2])
    results = CampaignResults(campaign)
    best = [results.ranking(number)[0] for number in (1, 2, None)]
    assert {each.candidate for each in best} == {first.candidates[0]}
    assert [(each.count, each.mean) for each in best] == [(2, 4.5), (1, 2), (2, 3)]


def test_winners_are_unlike_each_other(pool):
    twins = [replace(WOLF, genome=Genome(WOLF.genome.root.with_values(size=size))) for size in (1.5, 1.6)]
    campaign = Campaign.begin(
        pool, "x", CampaignSettings(count=5), [*twins, DRAGON, *map(load_archetype, ("spider", "ape"))], rng()
    )
    rate(campaign, [5, 5, 5], [5, 5, 4], [4, 4, 5], [4, 4, 4], [1, 0])
    assert [each.name for each in winners(campaign, CampaignResults(campaign).ranking(1), 3)] == [
        "Wolf",
        "Dragon",
        "Spider",
    ]


def test_no_text_in_the_table_is_a_formula(pool):
    seeds = [replace(WOLF, name='@SUM(A1),"竜"'), replace(DRAGON, name="ok;=1+1")]
    campaign = Campaign.begin(pool, "=cmd|x\n+2", CampaignSettings(count=4), seeds, rng())
    rate(campaign, [5], [1])
    rows = list(csv.DictReader(io.StringIO(ratings_csv(campaign).decode("utf-8-sig"))))
    assert [(row["name"], row["score"], row["verdict"]) for row in rows] == [
        ('\'@SUM(A1),"竜"', "5", "pass"),
        ("ok;'=1+1", "1", "fail"),
    ]
    assert (rows[0]["brief"], rows[0]["time"]) == ("'=cmd|x +2", "2001-09-09T01:46:40+00:00")


def test_merging_brings_briefs_along_once(pool):
    campaign = Campaign.begin(pool, "x", CampaignSettings(count=4), [], rng())
    rate(campaign, [5], [1, 2])
    with Pool("b.pool", create=True) as other:
        Campaign.begin(other, "X", CampaignSettings(count=4), [], rng(2))
        for _ in range(2):
            merged(other, pool.path)
        copy, own = Campaign.all_in(other)
        assert (copy.brief().text, own.ratings()) == ("x (2)", []) and copy.brief().token != campaign.brief().token
        assert [(s.name, s.scores) for s in CampaignResults(copy).ranking(1)] == [
            (s.name, s.scores) for s in CampaignResults(campaign).ranking(1)
        ]
        copy.delete()
        assert other.store.run("SELECT count(*) FROM ratings") == [(0,)]

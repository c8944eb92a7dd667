import io
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication

from beastwright.app.cli import main
from beastwright.app.rating_server.pair_scheduler import CORRECTION_SECONDS, LEASE_SECONDS, PairScheduler
from beastwright.app.rating_server.process import is_served
from beastwright.core import Pool
from beastwright.core.rating.campaign import Campaign, Rating, RatingBrief, Round
from beastwright.core.rating.settings import CampaignSettings
from tests.support.browser import DESKTOP, PHONE, chromium
from tests.support.creatures import rng
from tests.support.raters import Client, Crowd, Server, ThreadServer, breed_now, campaign_with_pictures
from tests.support.small_film_server import run_for_window

BRIEF = "<img src=x onerror=alert(1)> & a 竜 </script>"


class Table:
    """A dealer with six candidates, and a clock that is set by hand."""

    def __init__(self):
        self.now, brief = 0, RatingBrief("", CampaignSettings(least_ratings=1, least_seconds=100), "", "", "")
        self.scheduler = PairScheduler(brief, Round(1, 0, False, tuple(range(6))), [], rng(), lambda: self.now)
        for candidate in range(6):
            self.scheduler.show(candidate, b"film")

    def rate(self, ticket, time=0):
        self.scheduler.count(Rating(c, ticket.serial, ticket.number, 3, ticket.rater, time) for c in ticket.pair)


def test_the_least_rated_go_out_first_and_abandoned_pairs_go_back():
    table = Table()
    first, second, abandoned = (table.scheduler.deal("", False) for _ in range(3))
    assert {*first.pair, *second.pair, *abandoned.pair} == set(range(6))
    table.rate(first)
    table.rate(second)
    table.now = LEASE_SECONDS + 1
    again = table.scheduler.deal("", False)
    assert set(again.pair) == set(abandoned.pair)
    table.now = 101
    assert not table.scheduler.is_over()
    table.rate(again)
    assert table.scheduler.is_over()
    table.now = 99
    assert not table.scheduler.is_over()


def test_the_rating_that_completes_a_generation_can_still_be_changed_for_a_moment():
    table = Table()
    table.now = 500
    for _ in range(3):
        table.rate(table.scheduler.deal("me", False), time=500)
    table.now += CORRECTION_SECONDS - 1
    table.rate(table.scheduler.deal("another", False), time=table.now)
    assert not table.scheduler.is_over()
    table.now += 1
    assert table.scheduler.is_over()


def test_a_rater_sees_every_candidate_before_any_twice():
    table, seen = Table(), []
    while ticket := table.scheduler.deal("me", False):
        table.rate(ticket)
        table.rate(table.scheduler.deal("", False))
        seen += ticket.pair
    assert sorted(seen) == list(range(6)) and table.scheduler.deal("me", again=True)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    path = tmp_path_factory.mktemp("crowd") / "team.pool"
    flags = "--count", 4, "--min-seconds", 9999, "--port", 0
    with Server(path, BRIEF, *flags, small_films=True) as server, Pool(path) as pool:
        yield server, Campaign.find(pool, BRIEF)


@pytest.fixture
def client(served):
    client = Client(served[0].link)
    yield client
    client.close()


def test_a_pair_moves_and_its_ticket_counts_once(served, client):
    assert served[0].link.startswith("http://127.0.0.1:")
    pair, before = client.insist("pair"), client.insist("status")["ratings"]
    assert [set(creature) for creature in pair["creatures"]] == [{"id", "picture"}] * 2
    film = Image.open(io.BytesIO(client.send("GET", pair["creatures"][0]["picture"])[1]))
    start = film.tobytes()
    film.seek(film.n_frames // 3)
    assert film.info["loop"] == 0 and film.tobytes() != start
    answers = [client.call("ratings", {"ticket": pair["ticket"], "scores": scores}) for scores in ([5, 0], [1, 1])]
    assert answers == [(200, {"counted": True}), (200, {"counted": False})]
    assert client.insist("status")["ratings"] == before + 2
    stored = {rating.candidate: rating.score for rating in served[1].ratings()[-2:]}
    assert [stored[creature["id"]] for creature in pair["creatures"]] == [5, 0]


def test_a_named_rater_has_one_score_for_a_candidate_until_its_generation_is_bred():
    def send(pair, scores, **more):
        return client.insist("ratings", {"ticket": pair["ticket"], "scores": scores, **more})

    with Pool("a.pool", create=True) as pool, ThreadServer(campaign := campaign_with_pictures(pool, "x", 5)) as server:
        client = Client(server.link)
        pairs = [client.insist("pair", rater="me") for _ in range(6)]
        for pair in pairs:
            send(pair, [1, 1])
        while client.insist("status", rater="me")["seen"] < 5:
            send(client.insist("pair", rater="me"), [1, 1])
        again, stale = client.insist("pair", rater="me", again=True), client.insist("pair", rater="slow")
        first = campaign.ratings()
        assert again["scores"] == [1, 1] and send(again, [5, 5]) == {"counted": False}
        assert (
            sorted(r.candidate for r in first) == list(campaign.latest_round().candidates)
            and campaign.ratings() == first
        )
        assert send(again, [5, 4], replace=True) == {"counted": True}
        changed = campaign.ratings()
        assert sorted(r.score for r in changed) == [1, 1, 1, 4, 5] and client.insist("status")["ratings"] == 5
        assert {r[:2] for r in changed} == {r[:2] for r in first}
        breed_now(campaign)
        assert send(stale, [5, 5]) == send(again, [0, 0], replace=True) == {"counted": False, "late": True}
        assert send(pairs[0], [1, 1]) == {"counted": False} and campaign.ratings() == changed
        client.close()


def test_bad_requests_are_refused_and_store_nothing(served, client):
    pair, before = client.insist("pair"), served[1].ratings()
    picture, ticket = pair["creatures"][0]["picture"].partition("?")[0], pair["ticket"]
    for path in ("/", "/api/pair", "/api/status", "/api/ratings", picture, "/docs"):
        for query in ("", "?token=", "?token=%C3%A9", f"?{client.query}0"):
            assert client.send("POST" if "ratings" in path else "GET", path + query)[0] == 403
    for scores in ([6, 1], [-1, 0], [1], [1, 2, 3], [1.5, 1], [True, 1], ["3", 3], None):
        status, answer = client.call("ratings", {"ticket": ticket, "scores": scores})
        assert status == 422 and "0 to 5" in answer["error"]
    for wrong in ("", "é", "2" + ticket[1:]):
        assert client.call("ratings", {"ticket": wrong, "scores": [1, 1]})[0] == 400
    route = f"/api/ratings?{client.query}"
    assert [client.send("POST", route, body)[0] for body in (b"", b"\xff{", b"[" * 1000)] == [422] * 3
    assert client.send("POST", route, None, {"Content-Length": str(10**9)})[0] == 413
    assert client.send("POST", route, iter([b" " * 2000]))[0] == 413
    assert [client.send(method, f"/{p}?{client.query}")[0] for method, p in (("GET", "docs"), ("PUT", ""))] == [
        404,
        405,
    ]
    assert client.call("pair", rater="a.b")[0] == 422
    assert 429 in {client.call("status", rater="hasty")[0] for _ in range(100)}
    assert client.insist("status", rater="calm") and served[1].ratings() == before


def test_more_raters_than_the_server_has_connections_are_all_answered(served):
    clients = [Client(served[0].link) for _ in range(500)]
    assert {each.call("status")[0] for each in clients} == {200}
    for each in clients:
        each.close()


def test_the_page_rates_by_keyboard_and_by_touch(served):
    server, campaign = served
    with chromium() as browser:
        for screen, scores in ((DESKTOP, [4, 1]), (PHONE, [0, 5])):
            page, requests, errors = browser.new_page(**screen), [], []
            page.on("request", lambda request, seen=requests: seen.append(request.url))
            page.on("pageerror", lambda error, seen=errors: seen.append(error))
            page.goto(server.link)
            page.wait_for_selector("#pair", timeout=90_000)
            assert page.text_content("h1") == BRIEF and page.locator("img").count() == 2
            size = screen["viewport"]
            for box in (each.bounding_box() for each in page.locator("img, button:visible").all()):
                assert box["x"] + box["width"] <= size["width"] and box["y"] + box["height"] <= size["height"]
                assert min(box["width"], box["height"]) >= 44
            ids = [int(Path(img.get_attribute("src").partition("?")[0]).stem) for img in page.locator("img").all()]
            with page.expect_response("**/api/ratings?*"):
                if screen is DESKTOP:
                    for key in ("2", "Enter", "1", "ArrowLeft", "4", "Enter"):
                        page.keyboard.press(key)
                else:
                    for card, score in zip(page.locator(".card").all(), scores, strict=True):
                        card.get_by_role("button", name=str(score)).tap()
                    page.tap("#next")
            assert {r.candidate: r.score for r in campaign.ratings()[-2:]} == dict(zip(ids, scores, strict=True))
            assert errors == [] and all(url.startswith(server.link.partition("?")[0]) for url in requests)


def test_the_commands_explain_what_they_cannot_do(served, capsys):
    server, campaign = served
    port = server.link.split(":")[2].partition("/")[0]
    for flags, message in (
        ([f"--brief={BRIEF}"], "served already"),
        (["--brief=other", "--count=4", "--port", port], "another program has that port"),
        (["--brief=other", "--count=1"], "count"),
    ):
        assert main(["serve", str(campaign.pool.path), *flags]) == 1 and message in capsys.readouterr().err
    assert [each.id for each in Campaign.all_in(campaign.pool)] == [campaign.id]
    assert main(["pool", "ratings", str(campaign.pool.path), f"--brief={BRIEF}", "--out", "r.csv"]) == 0
    assert len(Path("r.csv").read_text("utf-8-sig").splitlines()) == 1 + len(campaign.ratings())


def test_fifty_raters_lose_nothing_when_the_server_is_killed_and_the_artist_works_on(artist):
    pool, flags = artist.document.pool, ("--count", 4, "--min-ratings", 25, "--min-seconds", 0)
    with Server(pool.path, "x", *flags, small_films=True) as server:
        campaign, link = Campaign.find(pool, "x"), server.link
        with Crowd(link, 50, seconds=1.2) as crowd:
            artist.until(lambda: len(crowd.acknowledged) > 60)
            server.kill()
            server.start()
            artist.click(0, 1)
            artist.press("Space")
            artist.until(lambda: campaign.latest_round().number >= 3)
        client = Client(link)
        status = client.insist("status")
        client.close()
    assert server.link == link and artist.document.position == 2 and not QApplication.activeModalWidget()
    sent = Counter((ticket.split(".")[4], *rating) for ticket, two in crowd.acknowledged.items() for rating in two)
    assert Counter((r.ticket, r.candidate, r.score) for r in campaign.ratings()) == sent
    assert status["ratings"] == sent.total()
    rounds = pool.store.run("SELECT number, started FROM heats ORDER BY number")
    assert [number for number, _ in rounds] == list(range(1, len(rounds) + 1))
    assert pool.store.run("SELECT count(*) FROM candidates") == [(1 + 3 * len(rounds),)]
    for number, started in rounds[1:]:
        counts = Counter(rating.candidate for rating in campaign.ratings(number - 1) if rating.time < started)
        assert len(counts) == 4 and min(counts.values()) >= 25


def test_the_window_starts_a_brief_ranks_it_and_breeds_from_its_winners(artist, monkeypatch):
    def write(dialog):
        dialog.text.setPlainText(BRIEF)
        dialog.varied.setCurrentText("Motion alone")
        dialog.count.setValue(4)

    monkeypatch.setattr("beastwright.app.rating_server.process._run", run_for_window)
    artist.click(3)
    [seed] = artist.document.picks
    artist.answering(write, lambda: artist.window.commands["crowd"].trigger())
    crowd = artist.window.tool_windows.crowd
    artist.until(lambda: crowd.sharing.link.text() and crowd.report.drawn == 4)
    client, campaign = Client(crowd.sharing.link.text()), crowd.report.campaign
    for _ in range(2):
        pair = client.insist("pair")
        client.insist("ratings", {"ticket": pair["ticket"], "scores": [c["id"] + 1 for c in pair["creatures"]]})
    client.close()
    artist.until(lambda: [standing.mean for standing in crowd.ranking.results] == [5, 4, 3, 2])
    assert crowd.briefs.currentText() == BRIEF and list(crowd.sidebar.mean.getData()[1]) == [3.5]
    assert crowd.sidebar.movie.frameCount() > 5
    artist.answering(lambda dialog: dialog.selectFile("votes.csv"), crowd.table.click)
    assert len(campaign.pool.path.with_name("votes.csv").read_text("utf-8").splitlines()) == 5
    crowd.breed_now.click()
    artist.until(lambda: crowd.report.rating_round.number == 2)
    best = [standing.name for standing in crowd.ranking.results[:3]]
    crowd.use_as_parents.click()
    assert [entry.name for entry in artist.document.picks] == best
    kept, first = (artist.document.pool.creature(entry.id).genome.genes() for entry in (artist.document.picks[0], seed))
    assert {key.partition(".")[0] for key in kept if kept[key] != first[key]} == {"motion"}
    artist.focus()
    artist.press("Ctrl+Z")
    assert artist.document.picks == [seed] and is_served(campaign)
    artist.window.files.open_pool(Path("other.pool"), create=True)
    artist.until(lambda: not is_served(campaign))

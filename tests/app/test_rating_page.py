"""The page that raters see, in Chromium at the size of a phone."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from beastwright.core import Pool
from tests.support.browser import PHONE, PHONE_SIDEWAYS, chromium
from tests.support.raters import ThreadServer, breed_now, campaign_with_pictures

expect.set_options(timeout=30_000)
both_ways = pytest.mark.parametrize("screen", [PHONE, PHONE_SIDEWAYS], ids=["portrait", "landscape"])
LONG_BRIEF = "A friendly, heavy swamp grazer that children would want to ride.\n" * 14 + "The end."
POLL_SOONER = (
    "{ const later = setTimeout; setTimeout = (call, ms) => later(call, ms <= 2000 ? Math.min(ms, 400) : ms); }"
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def server():
    with Pool("a.pool", create=True) as pool, ThreadServer(campaign_with_pictures(pool, "A swamp grazer", 5)) as server:
        yield server


@contextmanager
def phone(browser, screen=PHONE, hurried=True):
    with browser.new_context(**screen) as context:
        if hurried:
            context.add_init_script(POLL_SOONER)
        errors = []
        context.on("weberror", lambda event: errors.append(event.error))
        yield context.new_page()
        assert errors == []


def pair_on(page, other_than=None):
    """The candidates' ids, once they can be rated."""
    if other_than:
        sources = (f'[src*="/{candidate}.webp"]' for candidate in other_than)
        expect(page.locator(".card:has({}) + .card:has({})".format(*sources))).to_have_count(0)
    expect(page.locator("#pair:not([inert])")).to_be_visible()
    return [int(Path(img.get_attribute("src").partition("?")[0]).stem) for img in page.locator("img").all()]


def tap(page, side, score):
    page.bring_to_front()
    page.locator(".card").nth(side).get_by_role("button", name=str(score)).tap()


def rate(page, first, second):
    ids = pair_on(page)
    tap(page, 0, first)
    tap(page, 1, second)
    page.tap("#next")
    return dict(zip(ids, (first, second), strict=True))


def pressed(page):
    return page.locator('[aria-pressed="true"]')


def stored(server):
    ratings = server.campaign.ratings()
    scores = {rating.candidate: rating.score for rating in ratings}
    assert len(scores) == len(ratings), "a candidate was counted twice"
    return scores


def assert_nothing_is_covered_or_cut_off(page):
    size = page.viewport_size
    parts = page.locator(":is(#question, h1, #trouble, .frame, .ends, #state, button):visible").all()
    boxes = [(each.text_content(), each.bounding_box()) for each in parts]
    for place, (name, a) in enumerate(boxes):
        assert 0 <= a["x"] <= size["width"] - a["width"] and 0 <= a["y"] <= size["height"] - a["height"], name
        for other, b in boxes[:place]:
            width = min(a["x"] + a["width"], b["x"] + b["width"]) - max(a["x"], b["x"])
            height = min(a["y"] + a["height"], b["y"] + b["height"]) - max(a["y"], b["y"])
            assert min(width, height) <= 0, (name, other)
    for button in page.locator("button:visible").all():
        assert min(button.bounding_box()["width"], button.bounding_box()["height"]) >= 44


@both_ways
def test_scores_survive_a_reload_whether_tapped_or_sent_while_the_server_is_down(browser, server, screen):
    with phone(browser, screen) as page:
        page.goto(server.link)
        ids = pair_on(page)
        tap(page, 1, 4)
        page.reload()
        assert pair_on(page) == ids
        expect(pressed(page)).to_have_text(["4"])
        server.stop()
        expect(page.locator("#trouble")).to_have_text("The server is not answering.")
        assert_nothing_is_covered_or_cut_off(page)
        scores = rate(page, 2, 4)
        expect(page.locator("#trouble")).to_contain_text("This browser is keeping your scores")
        page.goto("about:blank")
        server.campaign.renew_token()
        server.start()
        assert stored(server) == {}
        page.goto(server.link)
        expect(page.locator("#mine")).to_have_text("You: 2 of 5 rated")
        assert stored(server) == scores and not set(pair_on(page)) & set(ids)
        expect(page.locator("#trouble")).to_be_hidden()


def test_a_browser_that_stores_nothing_is_told_to_stay_open(browser, server):
    with phone(browser) as page:
        page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('off'); } })")
        page.goto(server.link)
        pair_on(page)
        server.stop()
        scores = rate(page, 1, 5)
        expect(page.locator("#trouble")).to_contain_text("Keep this page open")
        server.start()
        expect(page.locator("#mine")).to_have_text("You: 2 of 5 rated")
        assert stored(server) == scores


def test_two_tabs_an_odd_count_and_a_new_port_count_a_rater_once(browser, server):
    with phone(browser) as page:
        other = page.context.new_page()
        for tab in (page, other):
            tab.goto(server.link)
            expect(tab.locator("#mine")).to_have_text("You: 0 of 5 rated")
        assert pair_on(page) == pair_on(other)
        scores = rate(page, 0, 1)
        pair_on(other, other_than=scores)
        scores |= (second := rate(other, 2, 3))
        last = pair_on(page, other_than=second)
        [new], [old] = set(last) - set(scores), set(last) & set(scores)
        expect(pressed(page)).to_have_text([str(scores[old])])
        expect(page.locator(".note:visible")).to_have_count(1)
        tap(page, last.index(new), 5)
        page.tap("#next")
        for tab in (page, other):
            expect(tab.locator("#wait")).to_contain_text("You have rated them all")
            expect(tab.locator("#wait")).to_contain_text("2 more people")
        assert stored(server) == scores | {new: 5}
        page.goto("about:blank")
        other.close()
        server.stop()
        server.start(same_port=False)
        page.goto(server.link)
        expect(page.locator("#mine")).to_have_text("You: 5 of 5 rated")


@both_ways
def test_a_score_that_was_sent_can_be_taken_back_and_zoom_ends_with_its_pair(browser, server, screen):
    with phone(browser, screen) as page:
        page.goto(server.link)
        first, picture = pair_on(page), page.locator("img").first
        width = picture.bounding_box()["width"]
        expect(page.locator("#back")).to_be_disabled()
        page.locator(".frame").first.tap()
        assert picture.bounding_box()["width"] == pytest.approx(1.5 * width, abs=1)
        rate(page, 0, 3)
        second = pair_on(page, other_than=first)
        assert picture.bounding_box()["width"] == width
        tap(page, 0, 2)
        page.tap("#back")
        assert pair_on(page, other_than=second) == first
        expect(pressed(page)).to_have_text(["0", "3"])
        with page.expect_response("**/api/ratings?*"):
            tap(page, 0, 5)
        assert stored(server) == dict(zip(first, (5, 3), strict=True))
        page.tap("#next")
        assert pair_on(page, other_than=first) == second
        expect(pressed(page)).to_have_text(["2"])
        expect(page.locator("#mine")).to_have_text("You: 2 of 5 rated")


def test_a_pair_from_the_last_generation_is_taken_away_and_its_scores_do_not_count(browser, server):
    with phone(browser) as page:
        page.goto(server.link)
        old = pair_on(page)
        tap(page, 0, 5)
        breed_now(server.campaign)
        expect(page.locator("#trouble")).to_contain_text("Generation 2 has begun")
        assert set(pair_on(page, other_than=old)) <= set(server.campaign.latest_round().candidates)
        expect(pressed(page)).to_have_count(0)
        server.stop()
        rate(page, 5, 5)
        breed_now(server.campaign)
        server.start()
        expect(page.locator("#trouble")).to_contain_text("did not count")
        expect(page.locator("#where")).to_have_text("Generation 3 · team 0%")
        expect(page.locator("#back")).to_be_disabled()
        assert stored(server) == {}


def test_a_picture_that_never_arrives_is_given_up(browser, server):
    with phone(browser, hurried=False) as page:
        held = []
        page.clock.install()
        page.route("**/pictures/*", lambda route: route.continue_() if held else held.append(route))
        with page.expect_response("**/pictures/*"):
            page.goto(server.link)
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 10)
        expect(page.locator("#trouble")).to_have_text("A picture did not load. Trying again.")
        page.clock.resume()
        scores = rate(page, 1, 2)
        expect(page.locator("#mine")).to_have_text("You: 2 of 5 rated")
        expect(page.locator("#trouble")).to_be_hidden()
        assert stored(server) == scores
        held[0].abort()


@both_ways
def test_the_labels_show_and_a_long_brief_leaves_the_pictures_their_size(browser, server, screen):
    with phone(browser, screen) as page:
        page.goto(server.link)
        pair_on(page)
        boxes = [img.bounding_box() for img in page.locator("img").all()]
        assert min(box["height"] for box in boxes) >= 140
        expect(page.locator("#more")).to_be_hidden()
        server.campaign.reword(LONG_BRIEF)
        expect(page.locator("#more")).to_be_visible()
        assert [img.bounding_box() for img in page.locator("img").all()] == boxes
        expect(page.locator(".ends span:visible")).to_have_text(["No", "Maybe", "Yes"] * 2)
        expect(page.locator("#question")).to_be_visible()
        assert_nothing_is_covered_or_cut_off(page)
        page.tap("#more")
        assert page.inner_text("#whole-text") == LONG_BRIEF
        expect(page.get_by_role("button", name="Close")).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name="Close").tap()
        expect(page.locator("#whole")).to_be_hidden()

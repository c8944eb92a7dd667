"""Starting, resuming and reading briefs, from the command line and the window."""

import json
import os
import signal
import socket
from pathlib import Path

import psutil
import pytest

from beastwright.app.cli import main
from beastwright.app.rating_server import generation_loop
from beastwright.app.rating_server.process import is_served, serving
from beastwright.app.window.rating import server_controls
from beastwright.core import Pool
from beastwright.core.rating.campaign import Campaign, Rating
from tests.support.raters import Client, Server, campaign_with_pictures

BRIEF, MISTYPED = "a friendly swamp grazer", "a freindly swamp grazer"


@pytest.fixture(autouse=True)
def signals_restored():
    handler = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as other:
        yield f"--port={other.getsockname()[1]}"


def rated_contest(pool):
    """Its first three candidates have means of 1, 4.5 and 3."""
    campaign = campaign_with_pictures(pool, BRIEF)
    for candidate, scores in zip(campaign.latest_round().candidates, ([1], [5, 4], [3]), strict=False):
        campaign.record(Rating(candidate, f"t{turn}", 1, score, f"r{turn}", 0) for turn, score in enumerate(scores))
    return campaign


@pytest.fixture
def campaign():
    with Pool("a.pool", create=True) as pool:
        yield rated_contest(pool)


def briefs(pool):
    return [each.brief() for each in Campaign.all_in(pool)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cause", "message"),
    [
        ("port", "another program has that port"),
        ("mask", "no wing.length"),
        ("drawing", "Cannot draw"),
        ("interrupt", "Starting a new brief"),
    ],
)
def test_a_server_that_fails_to_start_leaves_nothing(cause, message, campaign, busy_port, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    flags = ["--brief=something else", "--count=4", "--jobs=1", busy_port if cause == "port" else "--port=0"]
    if cause == "mask":
        assert main(["generate", "--archetype=wolf", "--wildness=0", "--seed=1", "--count=1", "--out=seeds"]) == 0
        flags += ["--vary=wing.length", "--start-from", "seeds"]
    elif cause == "drawing":
        monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "no-driver.json")
    elif cause == "interrupt":
        monkeypatch.setattr(generation_loop, "start_workers", interrupt)
    Path("blank.pool").touch()
    files, before = set(Path().iterdir()), briefs(campaign.pool)
    for path in ("new/folder/b.pool", "blank.pool", "a.pool"):
        assert main(["serve", path, *flags]) != 0 and message in capsys.readouterr().err
    assert set(Path().iterdir()) == files and Path("blank.pool").stat().st_size == 0
    assert briefs(campaign.pool) == before and campaign.rating_count() == 4


def test_a_brief_that_cannot_be_resumed_keeps_its_terms_and_its_link(campaign, busy_port):
    before = campaign.brief()
    assert main(["serve", "a.pool", f"--brief={BRIEF}", "--new-link", "--count=9", busy_port]) == 1
    assert campaign.brief() == before


@pytest.mark.slow
def test_a_generation_that_could_not_be_drawn_is_tried_again_on_resuming(campaign):
    for candidate in campaign.latest_round().candidates[1:]:
        campaign.set_pictures(candidate, b"", b"")
    with Server("a.pool", BRIEF, "--port=0", "--jobs=1", small_films=True) as server:
        client = Client(server.link)
        assert len(client.insist("pair")["creatures"]) == 2
        client.close()


@pytest.mark.slow
def test_a_mistyped_brief_starts_nothing_and_writes_no_empty_table(campaign, capsys):
    assert main(["serve", "a.pool", f"--brief={MISTYPED}", "--port=0"]) == 1
    assert f'"{BRIEF}" (4 ratings)' in capsys.readouterr().err and len(briefs(campaign.pool)) == 1
    with Server("a.pool", MISTYPED, "--new-brief", "--count=4", "--port=0", "--jobs=1", small_films=True):
        assert [brief.text for brief in briefs(campaign.pool)] == [MISTYPED, BRIEF]
    for flags in ([], [f"--brief={MISTYPED}"], [f"--brief={BRIEF}s"]):
        for action in (["ratings", "--out=r.csv"], ["ranking"]):
            assert main(["pool", *action, "a.pool", *flags]) == 1
            assert f'"{BRIEF}" (4 ratings)' in capsys.readouterr().err
    assert not Path("r.csv").exists()
    campaign.delete()
    assert main(["pool", "ratings", "a.pool", "--out=r.csv"]) == 0 and "Nobody has rated" in capsys.readouterr().err


def test_the_ranking_lists_the_leaders(campaign, capsys):
    names = [campaign.creature(candidate).name for candidate in campaign.latest_round().candidates]
    assert main(["pool", "ranking", "a.pool", f"--brief={BRIEF.upper()}", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == [
        {"rank": 1, "name": names[1], "candidate": 2, "generation": 1, "mean": 4.5, "ratings": 2, "winner": True},
        {"rank": 2, "name": names[2], "candidate": 3, "generation": 1, "mean": 3, "ratings": 1, "winner": True},
        {"rank": 3, "name": names[0], "candidate": 1, "generation": 1, "mean": 1, "ratings": 1, "winner": False},
    ]
    assert main(["pool", "ranking", "a.pool", "--generation=1"]) == 0
    assert [line.split() for line in capsys.readouterr().out.splitlines()[1::2]] == [
        ["1", "4.50", "2", "1", *names[1].split(), "(winner)"],
        ["3", "1.00", "1", "1", *names[0].split()],
    ]
    assert main(["pool", "ranking", "a.pool", "--generation=2"]) == 1 and "1 to 1" in capsys.readouterr().err


def crowd_window(artist):
    artist.window.commands["crowd"].trigger()
    artist.until(lambda: artist.window.tool_windows.crowd and artist.window.tool_windows.crowd.report)
    return artist.window.tool_windows.crowd


def test_the_window_offers_to_resume_a_mistyped_brief_and_reports_a_death_as_unexplained(artist):
    def mistype(dialog):
        dialog.text.setPlainText(MISTYPED)
        dialog.accept()
        seen.extend([dialog.isVisible(), dialog.separate.isVisible(), BRIEF in dialog.problem.text()])
        dialog.resume.click()

    campaign, seen = rated_contest(artist.document.pool), []
    crowd, others = crowd_window(artist), set(psutil.Process().children())
    artist.answering(mistype, crowd.new.click)
    artist.until(lambda: is_served(campaign))
    assert seen == [True, True, True] and len(briefs(campaign.pool)) == 1
    [server] = set(psutil.Process().children()) - others
    os.kill(server.pid, signal.SIGKILL)
    assert artist.complaint() == "The rating server ended without saying why (exit code -9)."
    assert campaign.rating_count() == 4


def test_the_window_shares_no_new_brief_unasked_and_takes_back_one_that_fails_to_start(artist, monkeypatch):
    def start_separately(dialog):
        dialog.text.setPlainText(MISTYPED)
        dialog.count.setValue(4)
        dialog.accept()
        dialog.separate.click()

    def read(dialog):
        drafts.append((dialog.text.toPlainText(), dialog.count.value()))
        dialog.text.clear()

    def host(campaign, address, jobs, real=server_controls.ServerProcess):
        hosts.append((campaign.brief().text, address))
        return real(campaign, "127.0.0.1", jobs)

    campaign, hosts, drafts = rated_contest(artist.document.pool), [], []
    campaign.set_link("http://studio.example:8750/")
    monkeypatch.setattr(server_controls, "ServerProcess", host)
    with serving(campaign):
        crowd = crowd_window(artist)
        artist.until(crowd.sharing.network.isChecked)
        monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "no-driver.json")
        artist.answering(start_separately, crowd.new.click)
        assert "Cannot draw" in artist.complaint()
    assert hosts == [(MISTYPED, "127.0.0.1")] and [brief.text for brief in briefs(campaign.pool)] == [BRIEF]
    artist.until(lambda: crowd.briefs.count() == 1 and crowd.report and not crowd.sharing.network.isChecked())
    artist.answering(read, crowd.new.click)
    assert drafts == [(MISTYPED, 4)]

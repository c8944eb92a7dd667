"""Simulated raters."""

import http.client
import io
import json
import math
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlencode, urlsplit

import numpy as np
from PIL import Image

from beastwright.app.rating_server import addresses, server
from beastwright.core.rating import evolution
from beastwright.core.rating.campaign import Campaign
from beastwright.core.rating.settings import CampaignSettings

SMALL_FILMS = "tests.support.small_film_server"
_GREEN = math.radians(142)  # in OKLCH


def tail_length(creature):
    """As a factor; 1 is usual."""
    return max((tail["length"] for tail in creature.genome.root.many("tail")), default=0.0)


def greenness(creature):
    """From 0 to 1, which is a plainly green main colour."""
    colour = creature.genome.root.one("coat").one("main")
    off = abs(math.remainder(colour["hue"] - _GREEN, math.tau))
    return max(1 - off / 1.2, 0) * min(colour["chroma"] / 0.08, 1)


def long_tailed_and_green(creature, rng):
    """One in ten presses any key, and the rest are off by about a point."""
    if rng.random() < 0.1:
        return int(rng.integers(6))
    liking = 2.5 * min(tail_length(creature) / 2, 1) + 2.5 * greenness(creature)
    return int(np.clip(round(liking + rng.normal(0, 1)), 0, 5))


def evolved(seed, judge=long_tailed_and_green, generations=10, settings=None):
    """The first generation and the last, each candidate having had the minimum number of ratings."""
    rng, settings = np.random.default_rng(seed), settings or CampaignSettings()
    first = creatures = evolution.first_generation(settings, [], rng, [])
    for _ in range(generations - 1):
        fitness = np.array([np.mean([judge(c, rng) for _ in range(settings.least_ratings)]) for c in creatures])
        creatures = evolution.next_generation(settings, creatures, fitness, rng, [c.name for c in creatures])
    return first, creatures


class Server:
    """`beastwright serve`, in a process of its own. Drawing is most of its work, unless it has `small_films`."""

    def __init__(self, pool, brief, *flags, small_films=False):
        program = SMALL_FILMS if small_films else "beastwright.app"
        self._line = [sys.executable, "-m", program, "serve", str(pool), f"--brief={brief}", *map(str, flags)]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self._line, stdout=subprocess.PIPE, text=True)
        self.link = self.process.stdout.readline().strip()
        assert self.link, "it ended without printing a link"

    def kill(self):
        with self.process:
            self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.terminate()


def paint(campaign):
    """Gives the latest generation plain pictures, so that a server has nothing to draw."""
    for candidate in campaign.latest_round().candidates:
        picture = io.BytesIO()
        Image.new("RGB", (512, 384), (40 * candidate % 256, 120, 90)).save(picture, "webp")
        campaign.set_pictures(candidate, picture.getvalue(), picture.getvalue())


def campaign_with_pictures(pool, text, count=4):
    campaign = Campaign.begin(
        pool, text, CampaignSettings(count=count, least_seconds=9999), [], np.random.default_rng(1)
    )
    paint(campaign)
    return campaign


def breed_now(campaign):
    with campaign.pool.transaction():
        campaign.breed_next_round(campaign.latest_round(), np.random.default_rng(1))
        paint(campaign)


class ThreadServer:
    """The real server on a thread of this process, where it starts and stops quickly."""

    def __init__(self, campaign):
        self.campaign, self._port = campaign, 0
        self.start()

    def start(self, same_port=True):
        listener = addresses.listen("127.0.0.1", self._port if same_port else 0, self.campaign.pool, self.campaign)
        self._port, self._stop, opened = listener.getsockname()[1], threading.Event(), threading.Event()

        def run():
            interval, rng = sys.getswitchinterval(), np.random.default_rng(1)
            with listener:
                server.serve(self.campaign, listener, 1, rng, self._stop, lambda _: opened.set(), print)
            sys.setswitchinterval(interval)

        self._thread = threading.Thread(target=run)
        self._thread.start()
        assert opened.wait(60)
        self.link = self.campaign.brief().link

    def stop(self):
        self._stop.set()
        self._thread.join()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Client:
    """One connection, which it opens again when it has to. `times` has the seconds that each answer took."""

    def __init__(self, link):
        address = urlsplit(link)
        self.query, self.times = address.query, []
        self._connection = http.client.HTTPConnection(address.hostname, address.port, timeout=30)

    def send(self, method, target, body=None, headers=None):
        start = time.perf_counter()
        try:
            self._connection.request(method, target, body, headers or {})
            response = self._connection.getresponse()
            content = response.read()
        except BaseException:
            self.close()
            raise
        self.times.append(time.perf_counter() - start)
        return response.status, json.loads(content) if "json" in response.getheader("content-type") else content

    def call(self, route, body=None, **query):
        target = f"/api/{route}?{self.query}&{urlencode(query)}"
        return self.send("GET", target) if body is None else self.send("POST", target, json.dumps(body).encode())

    def insist(self, route, body=None, **query):
        """As the page does: again and again, until it is answered."""
        for _ in range(1200):
            with suppress(OSError, http.client.HTTPException):
                status, answer = self.call(route, body, **query)
                if status == 200:
                    return answer
                assert status in (429, 503), answer
            time.sleep(0.1 + 0.3 * random.random())
        raise TimeoutError(route)

    def close(self):
        self._connection.close()


class Crowd:
    """Raters on threads. Some abandon a pair, and some send a rating twice.

    Each takes a new name when it has rated every candidate. `acknowledged` has the scores that were in time.
    """

    def __init__(self, link, count, seconds, judge=lambda candidate, rng: int(rng.integers(6))):
        """Each thinks about a pair for about so many `seconds`."""
        self.acknowledged, self.late = {}, set()
        self.clients, self._stop = [Client(link) for _ in range(count)], threading.Event()
        self._threads = ThreadPoolExecutor(count)
        self._raters = [self._threads.submit(self._rate, number, seconds, judge) for number in range(count)]

    def _rate(self, number, seconds, judge):
        rng, client, names = np.random.default_rng(number), self.clients[number], 0
        while not self._stop.wait(rng.uniform(0, seconds)):
            name = f"r{number}-{names}"
            pair = client.insist("pair", rater=name, again=True)
            if pair["scores"] != [None, None]:
                names += 1
                continue
            time.sleep(rng.uniform(0, seconds))
            if rng.random() < 0.9:
                ids = [creature["id"] for creature in pair["creatures"]]
                body = {"ticket": pair["ticket"], "scores": [judge(candidate, rng) for candidate in ids]}
                answers = [client.insist("ratings", body, rater=name) for _ in range(1 + (rng.random() < 0.2))]
                if answers[0].get("late"):
                    self.late.add(pair["ticket"])
                else:
                    self.acknowledged[pair["ticket"]] = list(zip(ids, body["scores"], strict=True))
        client.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._threads.shutdown()
        for rater in self._raters:
            rater.result()

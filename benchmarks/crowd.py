"""Simulated raters against the real server, which is killed halfway, and whether noisy ones get what they want."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from beastwright.core import Pool
from beastwright.core.rating.campaign import Campaign
from tests.support.raters import Client, Crowd, Server, evolved, greenness, long_tailed_and_green, tail_length

_BARE = """
import fastapi, uvicorn
app = fastapi.FastAPI()
@app.get("/api/{route}")
async def get(route: str): return {"ticket": "", "creatures": [{"id": 0}, {"id": 1}], "scores": [None, None]}
@app.post("/api/ratings")
async def post(): return {}
uvicorn.run(app, port=8749, log_level="error")
"""


def percentiles(crowd):
    times = np.concatenate([client.times for client in crowd.clients])
    return len(times), *(1000 * np.percentile(times, [50, 95, 99]))


def traits(creatures):
    return [np.mean([measure(creature) for creature in creatures]) for measure in (tail_length, greenness)]


def bare_server(raters, seconds):
    with subprocess.Popen([sys.executable, "-c", _BARE]) as bare:
        Client(link := "http://127.0.0.1:8749/").insist("status")
        with Crowd(link, raters, seconds) as crowd:
            time.sleep(10)
        bare.terminate()
    return percentiles(crowd)[2]


def real_server(path, raters, seconds, generations):
    with Server(path, "long-tailed and green", "--min-seconds", 0, "--seed", 1) as server, Pool(path) as pool:
        [campaign], start = Campaign.all_in(pool), time.perf_counter()
        known, first = {}, [campaign.creature(candidate) for candidate in campaign.latest_round().candidates]

        def judge(candidate, rng):
            known[candidate] = known.get(candidate) or campaign.creature(candidate)
            return long_tailed_and_green(known[candidate], rng)

        with Crowd(server.link, raters, seconds, judge) as crowd:
            for number in (generations // 2, generations):
                while (rating_round := campaign.latest_round()).number < number:
                    time.sleep(0.5)
                if number < generations:
                    server.kill()
                    server.start()
        print(f"{(time.perf_counter() - start) / (generations - 1):.0f} s a generation, which is the time to draw it")
        told = Counter(each for scores in crowd.acknowledged.values() for each in scores)
        stored = Counter((rating.candidate, rating.score) for rating in campaign.ratings())
        print(f"{told.total():,} ratings acknowledged, {stored.total():,} stored, and {(told - stored).total()} lost")
        print(f"{2 * len(crowd.late):,} came after their generation had ended, and their raters were told so")
        last = [campaign.creature(candidate) for candidate in rating_round.candidates]
        print(
            "Tail length and greenness: {:.2f} and {:.2f} at first, then {:.2f} and {:.2f}".format(
                *traits(first), *traits(last)
            )
        )
    return *percentiles(crowd), told == stored


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raters", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=3, help="that each takes over a pair, on average")
    parser.add_argument("--generations", type=int, default=10)
    parser.add_argument("--runs", type=int, default=40, help="of breeding by noisy raters, without a server")
    options = parser.parse_args()
    baseline = bare_server(options.raters, options.seconds)
    with tempfile.TemporaryDirectory() as scratch:
        calls, median, slow, slowest, whole = real_server(
            Path(scratch) / "team.pool", options.raters, options.seconds, options.generations
        )
    print(f"{calls:,} calls: median {median:.1f} ms, 95% within {slow:.1f} ms, 99% within {slowest:.1f} ms")
    print(f"That 95th percentile is {slow / baseline:.1f} times a FastAPI app's that does nothing ({baseline:.1f} ms)")
    runs = np.array([[*traits(first), *traits(last)] for first, last in map(evolved, range(200, 200 + options.runs))])
    for name, column in (("Tail length", 0), ("Greenness", 1)):
        first, last = runs[:, column], runs[:, column + 2]
        print(f"{name}, at 3 ratings each: {first.mean():.2f}, then {last.mean():.2f}; worst {np.sort(last)[:3]}")
    return int(not whole)


if __name__ == "__main__":
    sys.exit(main())

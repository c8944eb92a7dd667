"""Fifty simulated raters against the real server, and whether noisy ones get what they want."""

import subprocess
import sys
import tempfile
import time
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


def bare_server():
    with subprocess.Popen([sys.executable, "-c", _BARE]) as bare:
        Client(link := "http://127.0.0.1:8749/").insist("status")
        with Crowd(link, 50, seconds=1) as crowd:
            time.sleep(10)
        bare.terminate()
    return percentiles(crowd)[2]


def real_server(path):
    with Server(path, "long-tailed and green", "--min-seconds", 0, "--seed", 1) as server, Pool(path) as pool:
        [campaign], start = Campaign.all_in(pool), time.perf_counter()
        known, first = {}, [campaign.creature(candidate) for candidate in campaign.latest_round().candidates]

        def judge(candidate, rng):
            known[candidate] = known.get(candidate) or campaign.creature(candidate)
            return long_tailed_and_green(known[candidate], rng)

        with Crowd(server.link, 50, 1, judge) as crowd:
            for number in (5, 10):
                while (rating_round := campaign.latest_round()).number < number:
                    time.sleep(0.5)
                if number == 5:
                    server.kill()
                    server.start()
        print(f"{(time.perf_counter() - start) / 9:.0f} s a generation, which is the time to draw it")
        print(f"{2 * len(crowd.acknowledged):,} ratings acknowledged, and {len(campaign.ratings()):,} stored")
        last = [campaign.creature(candidate) for candidate in rating_round.candidates]
        print(
            "Tail length and greenness: {:.2f} and {:.2f} at first, then {:.2f} and {:.2f}".format(
                *traits(first), *traits(last)
            )
        )
    return percentiles(crowd)


def main():
    baseline = bare_server()
    with tempfile.TemporaryDirectory() as scratch:
        calls, median, slow, slowest = real_server(Path(scratch) / "team.pool")
    print(f"{calls:,} calls: median {median:.1f} ms, 95% within {slow:.1f} ms, 99% within {slowest:.1f} ms")
    print(f"That 95th percentile is {slow / baseline:.1f} times a FastAPI app's that does nothing ({baseline:.1f} ms)")
    runs = np.array([[*traits(first), *traits(last)] for first, last in map(evolved, range(200, 240))])
    for name, column in (("Tail length", 0), ("Greenness", 1)):
        first, last = runs[:, column], runs[:, column + 2]
        print(
            f"{name}, 40 runs at 3 ratings each: {first.mean():.2f}, then {last.mean():.2f}; worst {np.sort(last)[:3]}"
        )


if __name__ == "__main__":
    main()

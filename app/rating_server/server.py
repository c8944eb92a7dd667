"""Puts the server together, and runs it until it is stopped."""

import asyncio
import logging
import socket
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import uvicorn
from numpy.random import Generator

from beastwright.app.rating_server import addresses
from beastwright.app.rating_server.generation_loop import GenerationLoop
from beastwright.app.rating_server.pair_scheduler import PairScheduler
from beastwright.app.rating_server.rating_writer import RatingWriter
from beastwright.app.rating_server.routes import create_app
from beastwright.core.errors import BeastwrightError
from beastwright.core.rating.campaign import Campaign

_MOST_CONNECTIONS = 450  # on Windows, a selector takes 512 sockets at most
_MOST_KEPT_OPEN = 100
_MOST_HEADER_BYTES = 32 * 1024


def serve(
    campaign: Campaign,
    listener: socket.socket,
    jobs: int,
    rng: Generator,
    stop: threading.Event,
    opened: Callable[[str], None],
    say: Callable[[str], None],
) -> None:
    """The caller holds `serving(campaign)`. `opened` is given the link as soon as there is a pair to rate."""
    sys.setswitchinterval(0.001)  # breeding holds up a request for no longer
    before, link = campaign.brief().link, addresses.link_to(listener, campaign.brief().token)
    campaign.set_link(link)
    if before not in ("", link):
        say("The link has changed. Send the raters the new one.")
    scheduler = PairScheduler(campaign.brief(), campaign.latest_round(), campaign.ratings(), rng.spawn(1)[0])

    def crowded() -> bool:
        return len(server.server_state.connections) > _MOST_KEPT_OPEN

    config = uvicorn.Config(
        create_app(scheduler, RatingWriter(campaign, scheduler), crowded),
        http="h11",
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,  # every line would hold the token
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_MOST_CONNECTIONS,
        h11_max_incomplete_event_size=_MOST_HEADER_BYTES,
        timeout_graceful_shutdown=3,
    )
    logging.getLogger("uvicorn").propagate = True  # This lets its errors reach the error log.
    server, announced = uvicorn.Server(config), False

    def check() -> None:
        nonlocal announced
        if answering.done():
            answering.result()
            raise BeastwrightError("The web server ended without saying why.")
        if not announced and server.started and len(scheduler.ready()) >= 2:
            announced = True
            opened(link)

    with ThreadPoolExecutor(1) as thread:
        try:
            answering = thread.submit(_answer, server, listener)
            GenerationLoop(campaign, scheduler, jobs, rng, say).run(stop, check)
        finally:
            server.should_exit = True


def _answer(server: uvicorn.Server, listener: socket.socket) -> None:
    """Windows' default event loop closes the listener when a client resets its connection while it is accepted."""
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(server.serve([listener]))

"""Checks every request's token, rate and size before it reaches a route."""

import asyncio
import hmac
import time
from collections.abc import Callable, Hashable
from typing import NamedTuple

from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 1024
_BODY_SECONDS = 5
_MOST_CLIENTS = 10_000
_PLAIN_PAGE = '<meta name="viewport" content="width=device-width"><body style="font: 20px system-ui; margin: 2em">'
_HEADERS = [(b"referrer-policy", b"no-referrer"), (b"x-content-type-options", b"nosniff")]


class RateLimit(NamedTuple):
    rate: float
    """It is in requests per second."""
    burst: int


BY_ADDRESS, BY_RATER = RateLimit(600, 1000), RateLimit(8, 30)
"""A studio of hundreds may share one address."""


def refusal(status: int, message: str, retry: bool = False, **more: object) -> Response:
    return JSONResponse({"error": message, **more}, status, {"Retry-After": "1"} if retry else None)


class Throttle:
    """It keeps a token bucket for each client."""

    def __init__(self, pace: RateLimit) -> None:
        self._pace, self._buckets = pace, dict[Hashable, tuple[float, float]]()

    def admits(self, client: Hashable) -> bool:
        now = time.monotonic()
        level, before = self._buckets.pop(client, (self._pace.burst, now))
        level = min(level + (now - before) * self._pace.rate, self._pace.burst)
        self._buckets[client] = level - (level >= 1), now
        if len(self._buckets) > _MOST_CLIENTS:
            del self._buckets[next(iter(self._buckets))]
        return level >= 1


class AccessMiddleware:
    def __init__(self, app: ASGIApp, token: Callable[[], str], crowded: Callable[[], bool]) -> None:
        """While the server is `crowded`, a connection is closed after one request, to leave room for others."""
        self._app, self._token, self._crowded = app, token, crowded
        self._addresses, self._raters = Throttle(BY_ADDRESS), Throttle(BY_RATER)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                closing = [(b"connection", b"close")] if refused or self._crowded() else []
                message["headers"] = [*message.get("headers", ()), *_HEADERS, *closing]
            await send(message)

        request = Request(scope, receive)
        checked = self._refusal_for(request) or await _body(request)
        refused = isinstance(checked, Response)  # It closes too, or the rest of a large body would have to be read.
        if isinstance(checked, Response):
            await checked(scope, receive, sending)
            return

        async def replay() -> Message:
            return {"type": "http.request", "body": checked}

        await self._app(scope, replay, sending)

    def _refusal_for(self, request: Request) -> Response | None:
        query, is_api = request.query_params, request.scope["path"].startswith("/api/")
        if not hmac.compare_digest(query.get("token", "").encode(errors="replace"), self._token().encode()):
            message = "This link is incomplete or out of date. Ask for the whole link again."
            return refusal(403, message) if is_api else HTMLResponse(f"{_PLAIN_PAGE}{message}", 403)
        rater, address = query.get("rater", "")[:64], request.client.host if request.client else ""
        if (rater and not self._raters.admits(rater)) or not self._addresses.admits((address, is_api)):
            return refusal(429, "Too many requests. Wait a second, and try again.", retry=True)
        return None


async def _body(request: Request) -> bytes | Response:
    body, too_large = b"", refusal(413, f"The request is over the limit of {MOST_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        return too_large
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                if len(body := body + chunk) > MOST_BYTES:
                    return too_large
    except (TimeoutError, ClientDisconnect):
        return refusal(408, "The request was not finished in time. Send it again.")
    return body

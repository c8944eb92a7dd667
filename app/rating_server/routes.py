"""The routes of the rating page and its API. Raters can only look and rate."""

import base64
import hashlib
import time
from collections.abc import Callable
from typing import Annotated

from fastapi import FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from pydantic import BaseModel, Field, StrictBool, StrictInt, ValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from beastwright.app.rating_server import tickets
from beastwright.app.rating_server.middleware import AccessMiddleware, refusal
from beastwright.app.rating_server.pair_scheduler import PairScheduler
from beastwright.app.rating_server.rating_writer import RatingWriter
from beastwright.core.errors import PoolError
from beastwright.core.rating.campaign import Outcome, Rating
from beastwright.core.rating.settings import BEST_SCORE
from beastwright.core.resources import asset_path

_FRESH = {"Cache-Control": "no-store"}
_WAITS = {"drawing": "The next creatures are being drawn.", "others": "You have rated all of this generation."}
_Rater = Annotated[str, Query(pattern=r"^[A-Za-z0-9_-]{0,40}$")]
_Score = Annotated[StrictInt, Field(ge=0, le=BEST_SCORE)]


class _RatingRequest(BaseModel):
    ticket: str
    scores: tuple[_Score, _Score]
    replace: StrictBool = False


def _page(secret: str) -> tuple[str, str]:
    """Returns the page with its style and script inside, and a policy that lets nothing else run or load."""
    page, hashes = asset_path("crowd", "page.html").read_text("utf-8"), {}
    # The browser files its unsent ratings under this name, which lasts exactly as long as their tickets are valid.
    page = page.replace("<body>", f'<body data-contest="{hashlib.sha256(secret.encode()).hexdigest()[:16]}">')
    for tag, names in (("style", ["page.css"]), ("script", ["storage.js", "page.js"])):
        text = "\n".join(asset_path("crowd", name).read_text("utf-8") for name in names)
        page = page.replace(f"<{tag}></{tag}>", f"<{tag}>{text}</{tag}>")
        hashes[tag] = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    own = "; ".join(f"{tag}-src 'sha256-{digest}'" for tag, digest in hashes.items())
    return page, f"default-src 'none'; img-src 'self' data:; connect-src 'self'; frame-ancestors 'none'; {own}"


def create_app(scheduler: PairScheduler, writer: RatingWriter, crowded: Callable[[], bool]) -> ASGIApp:
    app, (html, policy) = FastAPI(openapi_url=None, redirect_slashes=False), _page(scheduler.brief.secret)

    @app.get("/")
    async def page() -> Response:
        return HTMLResponse(html, headers={**_FRESH, "Content-Security-Policy": policy})

    @app.get("/pictures/{candidate:int}.webp")
    async def picture(candidate: int) -> Response:
        if not (film := scheduler.film(candidate)):
            return refusal(404, "That picture is gone. Ask for another pair.")
        return Response(film, media_type="image/webp", headers={"Cache-Control": "private, max-age=3600"})

    @app.get("/api/status")
    async def status(rater: _Rater = "") -> Response:
        return JSONResponse(scheduler.status(rater), headers=_FRESH)

    @app.get("/api/pair")
    async def pair(rater: _Rater = "", again: bool = False) -> Response:
        brief = scheduler.brief
        if (ticket := scheduler.deal(rater, again)) is None:
            reason = scheduler.wait_for(rater, again) or "drawing"
            return refusal(503, _WAITS[reason], retry=True, waiting=reason)
        query = f"token={brief.token}&clip={brief.settings.clip}"
        creatures = [{"id": candidate, "picture": f"/pictures/{candidate}.webp?{query}"} for candidate in ticket.pair]
        answer = {
            "ticket": tickets.signed(ticket, brief.secret),
            "generation": ticket.number,
            "creatures": creatures,
            "scores": list(map(scheduler.scores_of(rater).get, ticket.pair)),
        }
        return JSONResponse(answer, headers=_FRESH)

    @app.post("/api/ratings")
    async def rate(request: Request) -> Response:
        try:
            submission = _RatingRequest.model_validate_json(await request.body())
        except ValidationError:
            form = '{"ticket": "...", "scores": [a, b]}'
            return refusal(422, f"Send JSON in the form {form}, with two whole scores from 0 to {BEST_SCORE}.")
        if (ticket := tickets.verified(submission.ticket, scheduler.brief.secret)) is None:
            return refusal(400, "That ticket was not given out here. Ask for another pair.")
        ratings = [
            Rating(candidate, ticket.serial, ticket.number, score, ticket.rater, time.time())
            for candidate, score in zip(ticket.pair, submission.scores, strict=True)
        ]
        try:
            outcomes = await writer.record(ratings, submission.replace)
        except PoolError:  # its message has a path, which is not for raters
            return refusal(503, "The rating could not be saved just now. Send it again.", retry=True)
        if Outcome.LATE in outcomes:
            return JSONResponse({"counted": False, "late": True}, headers=_FRESH)
        return JSONResponse({"counted": Outcome.NEW in outcomes or Outcome.CHANGED in outcomes}, headers=_FRESH)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return refusal(422, f"Check {problem['loc'][-1]}: {problem['msg']}.")

    @app.exception_handler(HTTPException)
    async def unknown(_: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, f"{error.detail}. Use GET /api/pair, POST /api/ratings or GET /api/status.")

    return AccessMiddleware(app, lambda: scheduler.brief.token, crowded)

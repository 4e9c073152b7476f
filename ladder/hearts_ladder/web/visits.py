"""One request's view of the ladder, and who is asking.

The API takes a token only from the Authorization header, and pages only from a cookie. So no other
site can make a browser call the API, and every form that a cookie could sign carries a key.
"""

from __future__ import annotations

import asyncio
import hmac
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, TypeVar

import sqlalchemy as sa
from fastapi import Path
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from hearts_ladder.database import Database
from hearts_ladder.hosting.accounts import Account, authenticate
from hearts_ladder.hosting.refusals import TooOftenError
from hearts_ladder.terms import read_terms
from hearts_ladder.web.moments import Moments, find_moments
from hearts_ladder.web.overview import LatestOverview, Overview
from hearts_ladder.web.rate_limits import RateLimit
from hearts_ladder.web.rendering import duration, render
from hearts_ladder.web.results import LAST_ID, read_records

API = "/api/v1"
Id = Annotated[int, Path(ge=1, le=LAST_ID)]
_COOKIE_SECONDS = 90 * 86400
_T = TypeVar("_T")


class Site:
    """What lasts from one request to the next."""

    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self.database, self.clock = database, clock
        self.overview = LatestOverview()
        with database.reading() as connection:
            terms = read_terms(connection)
        self.rules, self.time_control = terms.rules, terms.clock  # and not the secret
        # A whole class may sit behind one address, so these are generous, and a right token works
        # however many wrong ones its neighbours have sent.
        self.wrong_tokens = RateLimit(20, 3, clock)
        self.wrong_codes = RateLimit(60, 3, clock)
        self.joins = RateLimit(400, 10, clock)
        self.changes = RateLimit(30, 10, clock)  # for each account
        self.uploading: list[int] = []  # accounts, once for each upload on its way in
        # Writers take turns anyway. In this queue they hold no thread, connection or memory.
        self.writer = ThreadPoolExecutor(1, "site-writer")
        self.moments = lru_cache(4096)(self._find_moments)  # records never change

    def _find_moments(self, match: int, players: tuple[int, ...]) -> Moments:
        with self.database.reading() as connection:
            return find_moments(match, read_records(connection, match), players)


@dataclass(frozen=True)
class Visit:
    request: Request
    connection: sa.Connection
    now: float
    overview: Overview
    account: Account | None

    @property
    def entrant(self) -> Account:
        return self.account or _refuse(self.request)

    @property
    def own_bot(self) -> int | None:
        return self.overview.bot_of_account.get(self.account.id) if self.account else None

    def page(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        request = self.request
        text = render(
            template,
            ladder_title=self.overview.settings.title,
            overview=self.overview,
            account=self.account,
            form_key=form_key(request),
            now=self.now,
            origin=str(request.base_url).rstrip("/"),
            **values,
        )
        return HTMLResponse(text, status)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def is_api(request: Request) -> bool:
    return bool(request.scope["path"].startswith(f"{API}/"))


@contextmanager
def visiting(request: Request, token: str | None = None) -> Iterator[Visit]:
    """As the holder of `token`, or by default of the one that came with the request."""
    site, token = site_of(request), _token(request) if token is None else token
    with site.database.reading() as connection:
        now, account = site.clock(), authenticate(connection, token) if token else None
        yield Visit(request, connection, now, site.overview.read(connection, now), account)


async def write(request: Request, change: Callable[[sa.Connection, float], _T]) -> _T:
    """Calls `change` with a transaction and the time."""
    site = site_of(request)

    def in_turn() -> _T:
        with site.database.writing() as connection:
            return change(connection, site.clock())

    return await asyncio.wrap_future(site.writer.submit(in_turn))


def address(request: Request) -> str:
    return request.client.host if request.client else ""


def spend(limit: RateLimit, sender: str, what: str) -> None:
    if wait := limit.take(sender):
        raise TooOftenError(
            f"There have been too many {what}. Try again in {duration(wait)}.", wait
        )


def wrong_token(request: Request) -> HTTPException:
    spend(site_of(request).wrong_tokens, address(request), "wrong tokens from your address")
    message = "This ladder does not know that token. It may have been replaced or revoked."
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _refuse(request: Request) -> Account:
    if not is_api(request):
        raise HTTPException(401, "Sign in first.")
    if _token(request):
        raise wrong_token(request)
    message = "This needs your token, in the header `Authorization: Bearer TOKEN`."
    raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _token(request: Request) -> str:
    if not is_api(request):
        return request.cookies.get(_cookie(request), "")
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else ""


def _cookie(request: Request) -> str:
    """The prefix stops a neighbouring subdomain from planting one. It needs HTTPS."""
    return "__Host-hearts" if request.scope["scheme"] == "https" else "hearts"


def remember(request: Request, response: Response, token: str) -> Response:
    """Signs the browser in, or with an empty token out."""
    response.set_cookie(
        _cookie(request),
        token,
        max_age=_COOKIE_SECONDS if token else 0,
        secure=request.scope["scheme"] == "https",
        httponly=True,
        samesite="lax",
    )
    return response


def form_key(request: Request) -> str:
    """Only a page that was sent to this token's browser can hold it."""
    return hmac.new(_token(request).encode(), b"form key", "sha256").hexdigest()


def check_form_key(request: Request, given: object) -> None:
    if not hmac.compare_digest(str(given).encode(errors="replace"), form_key(request).encode()):
        raise HTTPException(403, "That form is out of date, so nothing was done. Please try again.")

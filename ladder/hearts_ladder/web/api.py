"""The JSON API. Each function's docstring is its description in the OpenAPI schema."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Security
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from hearts_ladder.hosting import submissions
from hearts_ladder.hosting.match_logs import MatchLog
from hearts_ladder.hosting.refusals import NotFoundError, Refusal
from hearts_ladder.hosting.upload_report import Progress, Upload
from hearts_ladder.web import entrant_report, entrants, results
from hearts_ladder.web.bot_report import BotReport, read_bot
from hearts_ladder.web.entrant_report import Entry
from hearts_ladder.web.ladder_pages import Number, final_ranking, list_matches
from hearts_ladder.web.ladder_report import FinalStandings, Ladder, Standings, describe_ladder
from hearts_ladder.web.results import MatchReport, MatchSummary
from hearts_ladder.web.visits import API, Id, visiting

DESCRIPTION = (
    "Everything on this site, as JSON. Times are Unix seconds. A refusal has an HTTP status and "
    "a `detail` that says why."
)
TAGS = [
    {"name": "The ladder", "description": "These need no token."},
    {"name": "Your bot", "description": "These need the header Authorization: Bearer TOKEN."},
]
_REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "Refused. With 429, Retry-After gives the seconds."},
    503: {"model": Refusal, "description": "The host cannot do this just now."},
}
_BINARY = {"schema": {"type": "string", "format": "binary"}}
_FILE_FORM = {"type": "object", "required": ["file"], "properties": {"file": _BINARY["schema"]}}

public = APIRouter(prefix=API, tags=[TAGS[0]["name"]], responses=_REFUSALS)
private = APIRouter(
    prefix=API,
    tags=[TAGS[1]["name"]],
    responses=_REFUSALS,
    dependencies=[Security(HTTPBearer(auto_error=False))],  # for the schema: `visits` checks it
)


@dataclass(frozen=True)
class Joining:
    name: str
    code: str


@dataclass(frozen=True)
class Token:
    """It is never shown again."""

    token: str


def _file(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: _BINARY}}}}


@public.get("/standings", response_model=Standings)
def standings(request: Request) -> Response:
    """The bots that are playing, best first: what `hearts ladder standings --json` prints."""
    with visiting(request) as visit:
        return Response(visit.overview.ranking.json, media_type="application/json")


@public.get("/final", response_model=FinalStandings)
def final(request: Request) -> Any:
    """The final's standings, from its own games alone. 404 until it has begun."""
    with visiting(request) as visit:
        final_ranking(visit.overview)
        return vars(visit.overview.final)


@public.get("/ladder")
def ladder(request: Request) -> Ladder:
    """The rules, clock, limits, runtimes and deadline, and what the match runner is doing."""
    with visiting(request) as visit:
        return describe_ladder(visit)


@public.get("/bots/{bot}")
def bot(request: Request, bot: Id, version: Number = None) -> BotReport:
    """A bot's versions, and one's history, head-to-head and worst deals. `bot` is its `bot_id`."""
    with visiting(request) as visit:
        return read_bot(visit, bot, version)


@public.get("/matches")
def matches(
    request: Request,
    bot: Number = None,
    before: Number = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 25,
) -> list[MatchSummary]:
    """Matches that have ended, newest first. For more, pass the last `id` as `before`."""
    with visiting(request) as visit:
        return list_matches(visit, bot, before, limit)


@public.get("/matches/{match}")
def match(request: Request, match: Id) -> MatchReport:
    """A match. Its scores and its secret are withheld until it ends."""
    with visiting(request) as visit:
        return results.read_match(visit.connection, visit.overview.versions, match)


@public.get("/matches/{match}/records", **_file("application/gzip"))
def records(request: Request, match: Id) -> Response:
    """A match's games, as gzipped JSON Lines for `hearts replay`, `ask` and `verify`."""
    with visiting(request) as visit:
        packed = results.packed_records(visit.connection, match)
    if packed is None:
        raise NotFoundError("There is no such match, or it has not ended.")
    return entrants.download(packed, f"match-{match}.jsonl.gz", "application/gzip")


@public.post("/join", status_code=201)
async def join(request: Request, joining: Joining) -> Token:
    """Makes an account from a `name` and the join `code`. It waits for the host's approval."""
    return Token(await entrants.join(request, joining.name, joining.code))


@private.get("/account")
def account(request: Request) -> Entry:
    """Your account and its bot, and why an upload would be refused now, if it would."""
    with visiting(request) as visit:
        return entrant_report.read_entry(visit)


@private.post(
    "/submissions",
    status_code=202,
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {"multipart/form-data": {"schema": _FILE_FORM}},
        }
    },
)
async def submit(request: Request) -> Progress:
    """Uploads a zip, a tar or a `.py` file, as the field `file` of a multipart form."""
    queued = await entrants.upload(request)
    return await run_in_threadpool(submission, request, queued.id)


@private.get("/submissions")
def own_submissions(request: Request) -> list[Upload]:
    """Your latest uploads, newest first."""
    with visiting(request) as visit:
        return entrant_report.own_uploads(visit)


@private.get("/submissions/{submission}")
def submission(request: Request, submission: Id) -> Progress:
    """An upload's steps, their logs and its rating. Ask again until `settled` is true."""
    with visiting(request) as visit:
        return entrant_report.read_progress(visit, submission)


@private.get("/submissions/{submission}/source", **_file("application/octet-stream"))
def source(request: Request, submission: Id) -> Response:
    """The file that you uploaded."""
    return entrants.source(request, submission)


@private.get("/bots/{bot}/logs")
def logs(request: Request, bot: Id, version: Number = None) -> list[MatchLog]:
    """What your bot printed in its latest matches, and where it faulted."""
    with visiting(request) as visit:
        return entrant_report.read_logs(visit, bot, version)


@private.post("/account/withdraw")
async def withdraw(request: Request) -> Entry:
    """Takes your bot out of play and out of the standings."""
    await entrants.change(request, submissions.withdraw)
    return await run_in_threadpool(account, request)


@private.post("/account/versions/{version}")
async def go_back(request: Request, version: Id) -> Entry:
    """Makes this version the one that plays, with the results it had. This also ends a pause."""
    await entrants.go_back(request, version)
    return await run_in_threadpool(account, request)


@private.post("/account/token")
async def replace_token(request: Request) -> Token:
    """Replaces your token. The old one stops working, in browsers too."""
    return Token(await entrants.change(request, entrants.replace_token))

"""The pages that anyone may read."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.responses import HTMLResponse, Response

from hearts_ladder.hosting.refusals import NotFoundError
from hearts_ladder.standings import PROVISIONAL_UNDER
from hearts_ladder.web import results
from hearts_ladder.web.bot_report import find_version, list_rivals, read_bot
from hearts_ladder.web.chart import GamesScale, Scale
from hearts_ladder.web.entrants import download
from hearts_ladder.web.guards import NO_FRAMES
from hearts_ladder.web.ladder_report import describe_ladder
from hearts_ladder.web.overview import Overview, Ranking
from hearts_ladder.web.results import LAST_ID
from hearts_ladder.web.rules_text import rules_in_words
from hearts_ladder.web.visits import Id, Visit, site_of, visiting
from hearts_referee.replay.page import CONTENT_SECURITY_POLICY, render_page
from hearts_referee.rules_file import describe_rules

router = APIRouter(include_in_schema=False)
Number = Annotated[int | None, Query(ge=1, le=LAST_ID)]
_MATCHES_A_PAGE = 25
_NEAREST_RIVALS = 7


@router.get("/")
def home(request: Request) -> Response:
    with visiting(request) as visit:
        return _standings(visit, final=visit.overview.final is not None)


@router.get("/standings")
def open_standings(request: Request) -> Response:
    with visiting(request) as visit:
        return _standings(visit, final=False)


def _standings(visit: Visit, final: bool) -> Response:
    ranking = final_ranking(visit.overview) if final else visit.overview.ranking
    return visit.page(
        "standings.html",
        final=visit.overview.final if final else None,
        ranking=ranking,
        table=ranking.table(visit.own_bot),
        provisional_under=PROVISIONAL_UNDER,
    )


def final_ranking(overview: Overview) -> Ranking:
    if overview.final_ranking is None:
        raise NotFoundError("This ladder's final has not begun.")
    return overview.final_ranking


@router.get("/standings.csv")
def open_csv(request: Request) -> Response:
    with visiting(request) as visit:
        return download(visit.overview.ranking.csv, "standings.csv", "text/csv")


@router.get("/final.csv")
def final_csv(request: Request) -> Response:
    with visiting(request) as visit:
        return download(final_ranking(visit.overview).csv, "final.csv", "text/csv")


@router.get("/bots/{bot}")
def bot_page(request: Request, bot: Id, version: Number = None) -> Response:
    with visiting(request) as visit:
        report = read_bot(visit, bot, version)
        history, rating = report.history, report.version.rating or 0
        nearest = sorted(report.head_to_head, key=lambda rival: abs(rival.rating - rating))
        owner = find_version(visit.overview, bot).account_id
        return visit.page(
            "bot.html",
            bot=report,
            asked=version,
            scale=Scale.covering(end for point in history for end in (point.low, point.high)),
            across=GamesScale(history[0].games, history[-1].games) if history else None,
            rivals=sorted(nearest[:_NEAREST_RIVALS], key=lambda rival: -rival.rating),
            may_read=visit.account and visit.account.may_read(owner),
        )


@router.get("/bots/{bot}/head-to-head")
def rivals_page(request: Request, bot: Id, version: Number = None) -> Response:
    with visiting(request) as visit:
        found = find_version(visit.overview, bot, version)
        return visit.page("rivals.html", bot=found, rivals=list_rivals(visit, found))


@router.get("/matches")
def matches_page(request: Request, bot: Number = None, before: Number = None) -> Response:
    with visiting(request) as visit:
        matches = list_matches(visit, bot, before, _MATCHES_A_PAGE + 1)
        shown = matches[:_MATCHES_A_PAGE]
        return visit.page(
            "matches.html",
            matches=shown,
            bot=find_version(visit.overview, bot) if bot else None,
            newest=before is None,
            older=shown[-1].id if len(matches) > len(shown) else None,
        )


def list_matches(
    visit: Visit, bot: int | None, before: int | None, most: int
) -> list[results.MatchSummary]:
    overview, of = visit.overview, None
    if bot:
        of = [version.id for version in overview.bots[find_version(overview, bot).bot_id]]
    return results.latest_matches(visit.connection, overview.versions, most, before or LAST_ID, of)


@router.get("/matches/{match}")
def match_page(request: Request, match: Id) -> Response:
    with visiting(request) as visit:
        report = results.read_match(visit.connection, visit.overview.versions, match)
        return visit.page("match.html", match=report)


@router.get("/matches/{match}/games/{game}")
def replay_page(request: Request, match: Id, game: Id) -> Response:
    with site_of(request).database.reading() as connection:
        board = results.read_board(connection, match, game)
    page = render_page(board, game, back=(f"/matches/{match}", f"Match {match}"))
    policy = {"Content-Security-Policy": f"{CONTENT_SECURITY_POLICY}; {NO_FRAMES}"}
    return HTMLResponse(page, headers=policy)


@router.get("/rules")
def rules_page(request: Request) -> Response:
    rules = site_of(request).rules
    with visiting(request) as visit:
        return visit.page(
            "rules.html",
            ladder=describe_ladder(visit),
            variant=describe_rules(rules),
            paragraphs=rules_in_words(rules),
        )


@router.get("/enter")
def enter_page(request: Request) -> Response:
    with visiting(request) as visit:
        return visit.page("enter.html", ladder=describe_ladder(visit))


@router.get("/api")
def api_page(request: Request) -> Response:
    with visiting(request) as visit:
        return visit.page("api.html", schema=request.app.openapi())

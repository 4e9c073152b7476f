"""All that is public about one bot."""

from __future__ import annotations

from dataclasses import dataclass, fields

import sqlalchemy as sa

from hearts_ladder import schema
from hearts_ladder.entries import Version
from hearts_ladder.hosting.notices import head_to_head
from hearts_ladder.hosting.refusals import NotFoundError
from hearts_ladder.hosting.upload_report import Standing
from hearts_ladder.match import Tally
from hearts_ladder.schema import MAIN_STAGE, MatchState, rating_history, tallies
from hearts_ladder.web.moments import Moments, gather
from hearts_ladder.web.overview import Overview
from hearts_ladder.web.results import MatchSummary, latest_matches
from hearts_ladder.web.visits import Visit, site_of

_MATCHES_LISTED = 5
_MATCHES_SEARCHED = 3  # for moments; each takes as long as the rest of the page


@dataclass(frozen=True)
class Point:
    games: int
    at: float
    rating: float
    low: float
    high: float


@dataclass(frozen=True)
class VersionSummary:
    """The `rating` of a version that no longer plays is the last that was noted."""

    number: int
    hash: str
    created_at: float
    playing: bool
    paused: bool
    rating: float | None
    games: int
    hands: int
    win_rate: float | None
    points_per_hand: float | None
    moons: int
    faults: int


@dataclass(frozen=True)
class Rival:
    """`ahead` is the share of meetings in which the bot asked about placed ahead, a tie as half."""

    bot: int
    name: str
    rating: float
    ahead: float
    meetings: int


@dataclass(frozen=True)
class BotReport:
    """All after `versions` is about `version`. `moments` come from its latest three matches."""

    id: int
    name: str
    owner: str | None
    versions: list[VersionSummary]
    version: VersionSummary
    standing: Standing | None
    history: list[Point]
    head_to_head: list[Rival]
    matches: list[MatchSummary]
    moments: Moments


_HISTORY = (
    sa.select(*rating_history.c["games", "at", "rating", "low", "high"])
    .where(rating_history.c.version_id == sa.bindparam("version"))
    .order_by(rating_history.c.games)
)
_VERSIONS = (
    sa.select(
        schema.versions.c.id,
        schema.versions.c.created_at,
        sa.select(rating_history.c.rating)
        .where(rating_history.c.version_id == schema.versions.c.id)
        .order_by(rating_history.c.games.desc())
        .limit(1)
        .scalar_subquery(),
        *(sa.func.coalesce(count, 0) for count in tallies.c[Tally._fields]),
    )
    .outerjoin(
        tallies, (tallies.c.version_id == schema.versions.c.id) & (tallies.c.stage == MAIN_STAGE)
    )
    .where(schema.versions.c.bot_id == sa.bindparam("bot"))
    .order_by(schema.versions.c.number.desc())
)


def find_version(overview: Overview, bot: int, number: int | None = None) -> Version:
    """By default the one that plays, or else the newest."""
    own = [version for version in overview.bots.get(bot, []) if number in (None, version.number)]
    if not own:
        raise NotFoundError(f"There is no such {'version' if bot in overview.bots else 'bot'}.")
    return next((version for version in own if version.active), own[-1])


def standing_of(overview: Overview, version: Version | None) -> Standing | None:
    """None unless the version plays and has a game."""
    row = overview.ranking.by_version.get(version.id) if version else None
    if not row or not row["games"]:
        return None
    row = row | {"field": len(overview.ranking.rows)}
    return Standing(*(row[field.name] for field in fields(Standing)))


def read_bot(visit: Visit, bot: int, number: int | None) -> BotReport:
    connection, overview = visit.connection, visit.overview
    version = find_version(overview, bot, number)
    versions = list_versions(visit, bot)
    summary = next((each for each in versions if each.number == version.number), None)
    if summary is None:  # it was added after this request began
        raise NotFoundError("That version is only now being entered. Try again.")
    standing = standing_of(overview, version)
    history = [Point(*row) for row in connection.execute(_HISTORY, {"version": version.id})]
    if standing:
        latest = Point(standing.games, visit.now, standing.rating, standing.low, standing.high)
        history = [*(point for point in history if point.games < latest.games), latest]
    matches = latest_matches(connection, overview.versions, _MATCHES_LISTED, of=[version.id])
    counted = [match for match in matches if match.state == MatchState.FINISHED]
    return BotReport(
        bot,
        version.name,
        version.owner,
        versions,
        summary,
        standing,
        history,
        list_rivals(visit, version),
        matches,
        gather([_moments(visit, match, bot) for match in counted[:_MATCHES_SEARCHED]]),
    )


def list_versions(visit: Visit, bot: int) -> list[VersionSummary]:
    """Newest first."""
    summaries = []
    for version_id, created_at, rating, *counts in visit.connection.execute(
        _VERSIONS, {"bot": bot}
    ):
        version, tally = visit.overview.versions[version_id], Tally(*counts)
        standing = standing_of(visit.overview, version)
        summaries.append(
            VersionSummary(
                version.number,
                version.hash,
                created_at,
                version.active,
                version.paused is not None,
                standing.rating if standing else rating,
                tally.games,
                tally.hands,
                tally.win_rate,
                tally.points_per_hand,
                tally.moons,
                tally.faults,
            )
        )
    return summaries


def list_rivals(visit: Visit, version: Version) -> list[Rival]:
    """The playing bots that it has met, in the order of the standings."""
    met = head_to_head(visit.connection, version.id)
    return [
        Rival(row["bot_id"], row["name"], row["rating"], *met[row["version_id"]])
        for row in visit.overview.ranking.rows
        if row["version_id"] in met
    ]


def _moments(visit: Visit, match: MatchSummary, bot: int) -> Moments:
    players = tuple(n for n, player in enumerate(match.players) if player.bot == bot)
    return site_of(visit.request).moments(match.id, players)

"""The standings: each playing bot's rating and counts, refitted from the running totals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import sqlalchemy as sa

from hearts_ladder.entries import HOUSE_SOURCE, Version, active_versions
from hearts_ladder.match import Tally
from hearts_ladder.ratings import Fit, Rating, fit
from hearts_ladder.running_totals import read_tallies, read_totals
from hearts_ladder.schema import MAIN_STAGE, hosting, refusals
from hearts_ladder.totals import GAMES

PROVISIONAL_UNDER = 400  # games


@dataclass(frozen=True)
class Standing:
    version: Version
    rating: Rating
    tally: Tally

    @property
    def provisional(self) -> bool:
        return self.tally.games < PROVISIONAL_UNDER

    def as_json(self) -> dict[str, Any]:
        tally = self.tally
        return {
            "name": self.version.name,
            "version": self.version.number,
            "rating": round(self.rating.rating, 1),
            "low": round(self.rating.low, 1),
            "high": round(self.rating.high, 1),
            "games": tally.games,
            "provisional": self.provisional,
            "win_rate": tally.win_rate,
            "points_per_hand": tally.points_per_hand,
            "moons": tally.moons,
            "faults": tally.faults,
            "hash": self.version.hash,
        }


@dataclass(frozen=True)
class Refusal:
    """Why a student's latest submission could not enter."""

    name: str
    reason: str
    playing: str | None  # the name under which an earlier one still plays


@dataclass(frozen=True)
class Standings:
    games: int  # all that were fitted, those of replaced versions too
    bots: list[Standing]  # best first
    anchored: bool  # whether 1500 is the house bot, rather than the mean
    fit: Fit
    hosted: bool = False
    refused: Sequence[Refusal] = ()

    def head_to_head(self) -> list[list[float | None]]:
        """How often each bot placed ahead of each other, a tie as half; None if they never met."""
        ids = [bot.version.id for bot in self.bots]
        return [[self.fit.head_to_head(one, other)[0] for other in ids] for one in ids]

    def as_json(self, *, head_to_head: bool = False) -> dict[str, Any]:
        bots = [bot.as_json() for bot in self.bots]
        if self.hosted:
            for bot, version in zip(bots, (each.version for each in self.bots), strict=True):
                bot["owner"], bot["paused"] = version.owner, version.paused is not None
                bot["bot_id"], bot["version_id"] = version.bot_id, version.id
        if head_to_head:
            for bot, shares in zip(bots, self.head_to_head(), strict=True):
                bot["head_to_head"] = {
                    other["name"]: round(share, 4)
                    for other, share in zip(bots, shares, strict=True)
                    if share is not None
                }
        refused = {"refused": list(map(asdict, self.refused))} if self.refused else {}
        return {"games": self.games, "bots": bots, **refused}

    def as_public_json(self) -> dict[str, Any]:
        """Why a student's bot could not enter comes from its logs, which are private."""
        return replace(self, refused=()).as_json()


def read_standings(
    connection: sa.Connection, stage: str = MAIN_STAGE, field: Sequence[Version] | None = None
) -> Standings:
    """Of the bots that are playing, unless another `field` is given."""
    field = active_versions(connection) if field is None else field
    hosted = connection.scalar(sa.select(hosting.c.id)) is not None
    tallies, totals = read_tallies(connection, stage), read_totals(connection, stage)
    anchor = next((version.id for version in field if version.source == HOUSE_SOURCE), None)
    fitted = fit(totals, [version.id for version in field], anchor)
    bots = [
        Standing(version, fitted.ratings[version.id], tallies.get(version.id, Tally()))
        for version in field
    ]
    bots.sort(key=lambda bot: (not bot.tally.games, -round(bot.rating.rating, 3), bot.version.name))
    if hosted and stage == MAIN_STAGE:
        # Or an entrant could submit again and again, until a lucky start put the bot on top.
        bots.sort(key=lambda bot: bot.provisional)
    names = {version.source: version.name for version in field}
    refused = [
        Refusal(row.name, row.reason, names.get(row.source))
        for row in connection.execute(sa.select(refusals).order_by(refusals.c.source))
    ]
    return Standings(int(totals[:, GAMES].sum()), bots, anchor is not None, fitted, hosted, refused)

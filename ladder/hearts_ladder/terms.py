"""What is fixed when a ladder is made: its rules, its clock and the secret behind its deals."""

from __future__ import annotations

import secrets
from dataclasses import asdict, dataclass, field, replace

import sqlalchemy as sa

from hearts_ladder.schema import ladder
from hearts_referee.boards import derive_secret, secret_from_seed
from hearts_referee.clock import LADDER_CLOCK, TimeControl
from hearts_referee.errors import InputError
from hearts_sdk.settings import STANDARD, Rules

CYCLES = 1
TABLE_GAMES = 24  # six boards: each order round the table once


@dataclass(frozen=True)
class Terms:
    rules: Rules
    clock: TimeControl
    secret: bytes = field(repr=False)
    seeded: bool  # if so its deals can be guessed, and it is for local play only
    sandboxed: bool = False  # if so every bot runs in the sandbox; nothing turns this off

    def match_secret(self, key: str) -> bytes:
        return derive_secret(self.secret, f"match {key}")


@dataclass(frozen=True)
class AskedTerms:
    """None means the default for a new ladder, and whatever an existing one has."""

    rules: Rules | None = None
    move_time: float | None = None
    seed: str | None = None
    sandbox: bool = False

    def for_new_ladder(self) -> Terms:
        return Terms(
            self.rules or STANDARD,
            replace(LADDER_CLOCK, allowance=self.move_time or LADDER_CLOCK.allowance),
            secrets.token_bytes(32) if self.seed is None else secret_from_seed(self.seed),
            seeded=self.seed is not None,
            sandboxed=self.sandbox,
        )

    def check(self, terms: Terms, name: str) -> None:
        """Refuses terms other than the ladder's own, under which results would not compare."""
        had, asked = terms.rules.settings(), (self.rules or terms.rules).settings()
        differences = [
            f"{key} = {value}, not {asked[key]}"
            for key, value in had.items()
            if asked[key] != value
        ]
        if self.move_time not in (None, terms.clock.allowance):
            differences.append(f"--move-time {terms.clock.allowance:g}, not {self.move_time:g}")
        if self.seed is not None and secret_from_seed(self.seed) != terms.secret:
            differences.append("another --seed" if terms.seeded else "no --seed")
        if self.sandbox and not terms.sandboxed:
            differences.append("no --sandbox")
        if differences:
            raise InputError(
                f"{name} was made with {'; '.join(differences)}. A ladder's rules, clock, seed and "
                "sandbox never change: leave them out to keep its own, or start another with "
                "--db."
            )


def write_terms(connection: sa.Connection, terms: Terms, now: float) -> None:
    connection.execute(
        sa.insert(ladder).values(
            id=1,
            rules=terms.rules.settings(),
            clock=asdict(terms.clock),
            secret=terms.secret,
            seeded=terms.seeded,
            sandboxed=terms.sandboxed,
            cycles=CYCLES,
            table_games=TABLE_GAMES,
            revision=0,
            created_at=now,
        )
    )


def read_terms(connection: sa.Connection) -> Terms:
    row = connection.execute(sa.select(ladder)).one()
    rules, clock = Rules.from_settings(row.rules), TimeControl(**row.clock)
    return Terms(rules, clock, row.secret, row.seeded, row.sandboxed)


def set_goal(connection: sa.Connection, cycles: int | None, games: int | None) -> tuple[int, int]:
    """The cycles, and games a table, to play up to. None keeps what was last asked for."""
    last = connection.execute(sa.select(ladder.c.cycles, ladder.c.table_games)).one()
    cycles, games = cycles or last.cycles, games or last.table_games
    connection.execute(sa.update(ladder).values(cycles=cycles, table_games=games))
    return cycles, games

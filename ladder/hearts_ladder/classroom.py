"""Enters a class: checks each student's bot, and keeps the reason for each that cannot play."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from hearts_ladder import entries
from hearts_ladder.course_export import HandIn
from hearts_ladder.entries import CLASS_SOURCE
from hearts_ladder.schema import refusals
from hearts_ladder.terms import Terms
from hearts_referee.archive import assemble_bot
from hearts_referee.errors import UnusableBotError
from hearts_referee.limits import Limits
from hearts_referee.program import Program, read_program
from hearts_referee.snapshot import take_snapshot
from hearts_referee.text import one_line


@dataclass(frozen=True)
class Marked:
    """A student's bot, or why there is none."""

    source: str
    name: str
    hash: str = ""
    reason: str = ""


def check_class(
    hand_ins: Sequence[HandIn],
    terms: Terms,
    limits: Limits | None,
    waiting_room: Path,
    known_good: Collection[str],
    executor: Executor,
    tell: Callable[[str], object],
) -> list[Marked]:
    """Leaves a snapshot of each bot in the waiting room. Equal bots are checked once."""
    tell(f"Checking {len(hand_ins):,} submission{'s' * (len(hand_ins) > 1)}.")
    unpacked, checks = [], dict[str, Future[str]]()
    for number, hand_in in enumerate(hand_ins):
        each = _unpack(hand_in, waiting_room / f"student-{number}", waiting_room)
        if each.hash and each.hash not in known_good and each.hash not in checks:
            program = replace(read_program(waiting_room / each.hash), sandbox=limits, name="It")
            checks[each.hash] = executor.submit(_objection, program, terms)
        unpacked.append(each)
    marked = []
    for each in unpacked:
        if each.hash in checks:
            each = replace(each, reason=checks[each.hash].result())
        if each.reason:
            tell(f"{each.name} cannot play. {each.reason}")
        marked.append(each)
    return marked


def _unpack(hand_in: HandIn, folder: Path, waiting_room: Path) -> Marked:
    marked = Marked(CLASS_SOURCE + one_line(hand_in.student, 500), hand_in.name)
    try:
        program = assemble_bot(hand_in.read(), hand_in.name, folder)
        return replace(marked, hash=take_snapshot(program, waiting_room))
    except UnusableBotError as error:
        return replace(marked, reason=one_line(str(error), 500))
    except PermissionError:
        return replace(marked, reason="Its files cannot be read: permission denied.")


def _objection(snapshot: Program, terms: Terms) -> str:
    """A worker's part: one line on why a bot fails `hearts check`, or nothing."""
    from hearts_referee.check import check_bot

    problem = check_bot(replace(snapshot, disposable=True), [terms.rules], terms.clock).problem
    if problem is None:
        return ""
    first, *rest = problem.message.strip().splitlines()
    return one_line(" ".join([first, *rest[-1:]]), 500)  # output ends with the error itself


def enter_class(
    connection: sa.Connection, marked: Sequence[Marked], waiting_room: Path, files: Path, now: float
) -> None:
    """Every student gets a bot, even if all handed in the same files.

    One whose new bot is refused keeps playing the last that passed.
    """
    known = {version.source: version.bot_id for version in entries.read_versions(connection)}
    for each in marked:
        connection.execute(sa.delete(refusals).filter_by(source=each.source))
        if each.reason:
            row = {"source": each.source, "name": each.name, "reason": each.reason}
            connection.execute(sa.insert(refusals), row)
            continue
        if not (files / each.hash).is_dir():
            take_snapshot(read_program(waiting_room / each.hash), files)
        if bot_id := known.get(each.source):
            entries.rename(connection, bot_id, each.name)
        else:
            bot_id = entries.add_bot(connection, each.name, each.source)
        entries.activate(connection, entries.add_version(connection, bot_id, each.hash, now))

"""Enters a class: checks each student's bot, and keeps the reason for each that cannot play."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from hearts_ladder import entries
from hearts_ladder.course_export import HandIn
from hearts_ladder.entries import CLASS_SOURCE, Version
from hearts_ladder.executors import persevere
from hearts_ladder.reasons import in_brief
from hearts_ladder.schema import refusals
from hearts_ladder.terms import Terms
from hearts_referee.archive import assemble_bot
from hearts_referee.errors import HostError, UnusableBotError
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
    marked = [
        _unpack(hand_in, waiting_room / f"student-{number}", waiting_room)
        for number, hand_in in enumerate(hand_ins)
    ]
    checks = {
        each.hash: partial(_objection, replace(program, sandbox=limits, name="It"), terms)
        for each in marked
        if each.hash and each.hash not in known_good
        for program in [read_program(waiting_room / each.hash)]
    }
    reasons = {files: _reason(check) for files, check in persevere(executor, checks)}
    marked = [replace(each, reason=reasons.get(each.hash, each.reason)) for each in marked]
    for each in marked:
        if each.reason:
            tell(f"{each.name} cannot play. {each.reason}")
    return marked


def _reason(check: Future[str]) -> str:
    try:
        return check.result()
    except HostError as error:
        why = one_line(str(error), 400)
        return f"It was not checked, through no known fault of its own, so run this again: {why}"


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
    return in_brief(problem.message, problem.output)


def enter_class(
    connection: sa.Connection, marked: Sequence[Marked], waiting_room: Path, files: Path, now: float
) -> None:
    """Every student gets a bot, even if all handed in the same files.

    One whose new bot is refused keeps playing the last that passed.
    """
    known = {version.source: version.bot_id for version in entries.read_versions(connection)}
    for each in marked:
        _keep_reason(connection, each)
        if each.reason:
            continue
        if not (files / each.hash).is_dir():
            take_snapshot(read_program(waiting_room / each.hash), files)
        if bot_id := known.get(each.source):
            entries.rename(connection, bot_id, each.name)
        else:
            bot_id = entries.add_bot(connection, each.name, each.source)
        entries.activate(connection, entries.add_version(connection, bot_id, each.hash, now))


def absent_students(connection: sa.Connection, marked: Sequence[Marked]) -> list[str]:
    """Those with a row from an earlier export, and nothing in this one."""
    names = {row.source: row.name for row in connection.execute(sa.select(refusals))}
    names |= {version.source: version.name for version in entries.active_versions(connection)}
    absent = names.keys() - {each.source for each in marked}
    return sorted(names[source] for source in absent if source.startswith(CLASS_SOURCE))


def bench_student(connection: sa.Connection, version: Version, error: UnusableBotError) -> str:
    """Takes a bot that no longer starts out of play, until it passes another check. Says why."""
    why = in_brief(str(error))
    entries.deactivate(connection, version.bot_id)
    _keep_reason(connection, Marked(version.source, version.name, reason=why))
    return why


def _keep_reason(connection: sa.Connection, marked: Marked) -> None:
    connection.execute(sa.delete(refusals).filter_by(source=marked.source))
    if marked.reason:
        row = {"source": marked.source, "name": marked.name, "reason": marked.reason}
        connection.execute(sa.insert(refusals), row)

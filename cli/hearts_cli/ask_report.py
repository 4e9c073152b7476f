"""What `hearts ask` prints."""

from __future__ import annotations

from hearts_referee.ask import Asked, Question
from hearts_referee.outcome import name_moment
from hearts_referee.replay.terminal import by_suit
from hearts_referee.text import one_line


def describe_question(question: Question) -> str:
    turn, view, fault = question.turn, question.turn.view, question.fault
    recorded = " ".join(turn.move)
    if fault and question.faulted_at(turn):
        recorded = f"a fault: it {one_line(fault.what, 400)}"
    elif fault:
        recorded += ", by the substitute"
    facts = {
        "scores": " ".join(map(str, view.scores)),
        "points": " ".join(map(str, view.points)) * any(view.points),
        "passing": view.direction.name.lower() * view.is_passing,
        "passed": " ".join(view.passed),
        "received": " ".join(view.received),
        "played": " / ".join(" ".join(trick.cards) for trick in view.tricks),
        "trick": "" if view.is_passing else " ".join(view.trick) or "on lead",
        "holding": by_suit(view.hand),
        "legal": "any" if view.legal == view.hand else by_suit(view.legal),
        "recorded": recorded,
        "note": question.note,
    }
    lines = [
        f"Game {question.game}, {name_moment(turn.hand, turn.trick)}: "
        f"{question.record.who(turn.seat)}",
        *(f"  {name:<9} {fact}" for name, fact in facts.items() if fact),
    ]
    if not _has_seeds(question):
        lines.append("The record lacks a secret or a seating, so random choices may differ.")
    return "\n".join(lines) + "\n"


def describe_answer(name: str, question: Question, asked: Asked) -> str:
    reply, turn = asked.reply, question.turn
    move = " ".join(reply.move)
    if turn.forced:
        return f"{move} is the only legal answer, so no bot is asked this decision."
    if reply.failure:
        lines = [f"{name} {reply.failure.message}."]
    else:
        was = "as recorded" if reply.move == turn.move else f"not {' '.join(turn.move)} as recorded"
        was = "which is legal" if question.fault else was
        lines = [f"{name} {'plays' if turn.trick else 'passes'} {move}, {was}."]
    if reply.note:
        lines.append(f"Its note: {reply.note}")
    if asked.changed:
        first = asked.changed[0]
        lines.append(
            f"It differed from the record in {len(asked.changed)} of {asked.earlier} earlier "
            f"decisions, first in {name_moment(first.hand, first.trick)}. The recorded cards stood."
        )
    return "\n".join(lines)


def as_json(question: Question, asked: Asked) -> dict[str, object]:
    turn, failure = question.turn, asked.reply.failure
    return {
        "game": question.game,
        "hand": turn.hand,
        "trick": turn.trick,
        "seat": turn.seat,
        "holding": " ".join(turn.view.hand),
        "legal": " ".join(turn.view.legal),
        "forced": turn.forced,
        "original_seeds": _has_seeds(question),
        "recorded": " ".join(turn.move),
        "recorded_fault": question.fault and question.fault.cause,
        "answer": " ".join(asked.reply.move) or None,
        "note": asked.reply.note or None,
        "fault": failure and {"cause": failure.cause, "message": failure.message},
        "earlier_decisions": asked.earlier,
        "earlier_changed": len(asked.changed),
    }


def _has_seeds(question: Question) -> bool:
    return bool(question.record.secret) and question.record.seating is not None

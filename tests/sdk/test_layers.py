"""The layers for other languages, each under a probe bot, must agree with the Python SDK."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import grpc
import numpy as np
import pytest

from hearts_referee import wire
from hearts_referee.build import built
from hearts_referee.program import read_program
from hearts_referee.starter import LANGUAGES, create_starter
from hearts_sdk import STANDARD, View, protocol
from hearts_sdk.packed import pack_message
from hearts_sdk.protocol import messages
from in_process import Random, play_outcomes
from support import ROOT, needs, unavailable, wait_until
from toolchains import needs_toolchain

RULES = STANDARD._replace(jack_of_diamonds=-10, max_hands=4)
THROWS, LONG_NOTE, PRINTS = 13, 14, 15  # seeds that the probes act on


@pytest.fixture(scope="module")
def views():
    """Every decision of one real game, each under a game key of its own."""
    seen = []

    class Watcher(Random):
        def pass_cards(self, view):
            seen.append(view._data)
            return super().pass_cards(view)

        def play(self, view):
            seen.append(view._data)
            return super().play(view)

    play_outcomes([Watcher] * 4, rules=RULES)
    request = wire.encode(np.frombuffer(b"".join(seen), wire.ROW), "views", as_packed=False)
    sent = messages.DecideRequest.FromString(request).views
    return [changed(view, game=2**32 - 1 - key) for key, view in enumerate(sent)]


def changed(view, **fields):
    copy = messages.View.FromString(view.SerializeToString())
    for name, value in fields.items():
        setattr(copy, name, value)
    return copy


def expected_note(message, asked=1, ended=0):
    """What a probe says, up to its random number."""
    view = View(pack_message(message), RULES)
    voids = "".join(str(int(suit in voids)) for voids in view.voids for suit in "CDHS")
    left = sum(card.points for card in view.unseen)
    parts = [
        [asked, ended, view.seat, view.hand_number, view.direction.name],
        [-10, 250, 1500],
        *(["".join(cards)] for cards in (view.hand, view.trick, view.passed, view.received)),
        [view.winning_card or ""],
        [len(view.unseen), left, voids, *view.points, *view.scores],
    ]
    return "|".join(",".join(map(str, part)) for part in parts)


@pytest.fixture(params=["node", "go", "cpp", "java"])
def probe(request, tmp_path_factory):
    language, folder = request.param, tmp_path_factory.mktemp("p")
    needs_toolchain(language)
    source = create_starter(folder / "bot", language).source
    shutil.copy(Path(__file__).with_name("probes") / LANGUAGES[language], source)
    program = built(read_program(folder / "bot"))
    address, log = f"unix:{folder}/s", folder / "log"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with log.open("w") as output:
        process = subprocess.Popen(
            ["sh", "-c", f"exec {program.run}"],
            cwd=program.folder,
            env=os.environ | {protocol.ADDRESS_VARIABLE: address, "PATH": path},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
        )
    with process, grpc.insecure_channel(address) as channel:

        def call(name, request, reply):
            method = channel.unary_unary(f"/{protocol.SERVICE}/{name}")
            return reply.FromString(method(request.SerializeToString(), timeout=60))

        def start():
            request = messages.StartRequest(
                protocol_version=1,
                rules=protocol.rules_to_message(RULES),
                time_control={"allowance_seconds": 0.25, "bank_seconds": 2},
            )
            return call("Start", request, messages.StartResponse)

        def decide(*views, **events):
            request = messages.DecideRequest(views=views, bank_seconds=1.5, **events)
            return call("Decide", request, messages.DecideResponse)

        try:
            wait_until(lambda: (folder / "s").exists() or process.poll() is not None)
            yield SimpleNamespace(
                language=language, start=start, decide=decide, process=process, log=log
            )
        finally:
            process.kill()


def said(reply, index=0):
    return reply.notes[index].rpartition("|")[0]


def test_a_layer_serves_its_bot_as_the_python_sdk_would(probe, views):
    """One test, so that each probe is built and started once however the tests are shared out."""
    greeting = probe.start()
    assert greeting.protocol_version == 1
    assert greeting.wants_ended_hands == (probe.language != "java")
    sees_what_python_sees(probe, views)
    keeps_one_bot_for_each_game(probe, views)
    fails_one_decision_alone(probe, views)
    if greeting.wants_ended_hands:
        hears_how_hands_ended(probe, views)

    assert "printed by the bot" in probe.log.read_text(errors="replace")
    probe.process.stdin.close()
    assert probe.process.wait(30) == 0


def sees_what_python_sees(probe, views):
    reply = probe.decide(*views)
    assert [said(reply, index) for index in range(len(views))] == list(map(expected_note, views))
    assert reply.moves == [
        view.legal[:8] if view.phase == messages.PHASE_PASS else view.legal[-2:] for view in views
    ]
    again = probe.decide(*reversed(views))
    draws, redraws = (
        [each.notes[index].rpartition("|")[2] for index in range(len(views))]
        for each in (reply, again)
    )
    assert draws == redraws[::-1]
    assert len(set(draws)) > 0.95 * len(views)


def keeps_one_bot_for_each_game(probe, views):
    first, second = views[:2]
    reply = probe.decide(first, second, ended_games=[first.game])
    assert [said(reply, 0), said(reply, 1)] == [expected_note(first), expected_note(second, 3)]
    probe.start()
    assert said(probe.decide(second)) == expected_note(second)


def fails_one_decision_alone(probe, views):
    seeds = [PRINTS, THROWS, LONG_NOTE]
    reply = probe.decide(*(changed(views[-1], game=seed, seed=seed) for seed in seeds))
    assert reply.moves == [views[-1].legal[-2:], "", views[-1].legal[-2:]]
    assert list(reply.errors) == [1]
    trace, _, reason = reply.errors[1].rpartition("\n")
    assert reason.endswith("unlucky seed")
    if probe.language != "cpp" or sys.platform == "linux":
        assert "explode" in trace
        assert "nswerer" not in trace
    assert reply.notes[2].startswith("♠")
    assert len(reply.notes[2]) == protocol.MOST_NOTE_CHARACTERS


def hears_how_hands_ended(probe, views):
    fine, failing = changed(views[-1], game=1), changed(views[-1], game=2)
    ended = [changed(fine, phase="PHASE_ENDED"), changed(failing, phase="PHASE_ENDED", seed=THROWS)]
    reply = probe.decide(fine, failing, ended_hands=ended)
    assert said(reply) == expected_note(fine, ended=1)
    assert list(reply.errors) == [1]


def test_the_generated_go_code_is_that_of_the_protocol(tmp_path):
    needs("protoc-gen-go")
    options = "paths=source_relative,Mhearts/v1/bot.proto=bot/hearts/pb"
    arguments = ["-Iproto", f"--go_out={options}:{tmp_path}", "hearts/v1/bot.proto"]
    subprocess.run([needs("protoc"), *arguments], cwd=ROOT, check=True)

    def descriptor(path):  # the rest varies with the generator's version
        text = path.read_text().partition("_rawDesc = ")[2]
        return text[: text.index("\n}")] if text.startswith("[]byte") else None

    fresh = descriptor(tmp_path / "hearts/v1/bot.pb.go")
    if fresh is None:
        unavailable("protoc-gen-go 1.28 to 1.35")
    assert fresh == descriptor(ROOT / "sdk/go/hearts/pb/bot.pb.go")

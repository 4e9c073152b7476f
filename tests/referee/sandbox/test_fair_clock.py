"""What a sandboxed bot is charged, and what its neighbours cannot do to it."""

import os
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass, field

import pytest
import trio

from hearts_referee.clock import TimeControl
from hearts_referee.sandbox.meter import Meter
from sandboxed import play_confined, table_of

CLOCK = TimeControl(allowance=0.01, bank=0.3, start=15)
THINK = """
    def think(seconds):
        end = time.process_time() + seconds
        while time.process_time() < end:
            pass
"""


def test_neighbours_that_spin_get_no_time_while_a_bot_thinks(tmp_path, sandbox):
    thinker = f"""{THINK}
    class Mine(Lowest):
        def play(self, view):
            think(0.01)  # a neighbour may be slow to stop
            began = time.monotonic()
            think(0.03)
            print(began, time.monotonic())
            return view.legal[0]
    """
    spinner = """
    import subprocess
    spin = "import time\\nwhile time.process_time() < 5: sum(range(9999)); print(time.monotonic())"
    child = subprocess.Popen(["python", "-S", "-c", spin], start_new_session=True)
    class Mine(Lowest):
        def play(self, view):
            time.sleep(0.01)
            return view.legal[0]
    """
    played = play_confined(table_of(tmp_path, thinker, spinner, spinner))
    thoughts = [tuple(map(float, line.split())) for line in played.output[0].splitlines()]
    spins = [float(line) for bot in (1, 2) for line in played.output[bot].splitlines()[1:-1]]
    assert len(thoughts) > 3
    assert [spin for spin in spins if thoughts[0][1] < spin < thoughts[-1][0]]
    assert not [spin for spin in spins for began, ended in thoughts if began < spin < ended]
    assert not any(outcome.faults for outcome in played.outcomes)


def test_a_childs_time_is_charged_and_a_sleeper_is_stopped(tmp_path, sandbox):
    delegator = f"""{THINK}
    class Mine(Lowest):
        def pass_cards(self, view):
            if os.fork() == 0:
                os.setsid()
                think(5)
                os._exit(0)
            os.wait()
    """
    sleeper = """
    class Mine(Lowest):
        def pass_cards(self, view):
            time.sleep(60)
    """
    played = play_confined(table_of(tmp_path, delegator, sleeper), clock=CLOCK)
    assert [played.causes(bot) for bot in range(4)] == [{0: "timeout"}, {0: "timeout"}, {}, {}]
    assert played.faults(0)[0].message == "thought for more than the 0.31 s on its clock"
    assert "sat idle" in played.faults(1)[0].message
    assert ["input()" in played.faults(bot)[0].output for bot in (0, 1)] == [False, True]


def test_a_busy_host_costs_nobody_a_game(tmp_path, sandbox):
    core = min(os.sched_getaffinity(0))
    source = f"""{THINK}
    class Mine(Lowest):
        def pass_cards(self, view):
            os.sched_setaffinity(0, [{core}])
            began = time.monotonic()
            think(0.2)
            print(time.monotonic() - began)
            return view.legal[:3]
    """
    # Four sandboxes' worth of load, since the kernel shares a core out by cgroup.
    with ExitStack() as stack:
        for _ in range(4):
            spin = ["timeout", "60", "sh", "-c", "while :; do :; done"]
            load = stack.enter_context(
                subprocess.Popen(["taskset", "-c", str(core), *spin], start_new_session=True)
            )
            stack.callback(load.terminate)
        played = play_confined(table_of(tmp_path, source), clock=CLOCK)
    assert not played.causes()
    assert float(played.output[0]) > 0.31, "the load did not slow the bot past its clock"


@dataclass
class FakeGroup:
    states: set
    cpu_rate: float = 0.0
    frozen: bool = True
    killed: trio.Event = field(default_factory=trio.Event)

    def freeze(self):
        self.frozen = True

    def thaw(self):
        self.frozen = False

    def kill(self):
        self.killed.set()

    def cpu_seconds(self):
        return trio.current_time() * self.cpu_rate

    def thread_states(self):
        return self.states


@pytest.mark.parametrize(
    ("states", "cpu_rate", "lasts"),
    [("RS", 1, 1), ("RS", 0.1, 10), ("S", 0, 2), ("T", 0, 2), ("DS", 0, 10), ("RS", 0, 50)],
)
async def test_how_long_a_second_lasts(states, cpu_rate, lasts, nursery, autojump_clock):
    group = FakeGroup(set(states), cpu_rate)
    meter = Meter(group)
    nursery.start_soon(meter.watch)
    turn = meter.begin(1.0)
    assert not group.frozen
    await group.killed.wait()
    assert lasts <= trio.current_time() < lasts + 0.25
    meter.end()
    assert turn.overran
    assert group.frozen


async def test_a_host_that_stands_still_is_not_charged(nursery, autojump_clock):
    meter = Meter(FakeGroup({"S"}))
    nursery.start_soon(meter.watch)
    turn = meter.begin(1.0)
    await trio.sleep(0.2)
    autojump_clock.jump(600)
    await trio.sleep(0.2)
    meter.end()
    assert 0 < turn.seconds < 0.3

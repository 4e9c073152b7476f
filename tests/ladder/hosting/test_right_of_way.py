import threading
import time

from hearts_referee.clock import TimeControl
from hearts_referee.match import play_match
from hearts_referee.program import find_bot
from hearts_referee.spec import MatchSpec
from stints import ONE_HAND
from support import wait_until, write_bot


def test_a_held_table_asks_nothing_and_charges_nobody(tmp_path):
    asked, flag = tmp_path / "asked", tmp_path / "hold"
    source = f"""
        class Mine(Lowest):
            def pass_cards(self, view):
                with open({str(asked)!r}, "a") as file:
                    file.write("x")
                return view.legal[:3]
    """
    programs = (find_bot(str(write_bot(tmp_path, "counted", source))),) * 4
    spec = MatchSpec(programs, bytes(32), 1, ONE_HAND, TimeControl(0.02, 1.0, 60), hold=flag)
    flag.touch()
    played = []
    table = threading.Thread(target=lambda: played.append(play_match(spec)))
    table.start()
    try:
        wait_until(asked.exists, 60)
        time.sleep(1.5)  # longer than any clock
        assert asked.read_text() == "x"
    finally:
        flag.unlink()
        table.join()
    assert asked.read_text() == "xxxx"
    assert played[0].outcomes[0].faults == ()

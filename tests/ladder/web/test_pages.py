import csv
import gzip
import html
import json
import re
import tomllib

import pytest
import sqlalchemy as sa

from hearts_ladder import entries
from hearts_ladder.hosting import accounts, notices
from hearts_ladder.hosting.settings import change_settings
from hearts_ladder.match_log import void
from hearts_ladder.standings import read_standings
from hearts_ladder.web import create_app, require_server
from hearts_ladder.web.moments import find_moments
from hearts_ladder.web.rules_text import rules_in_words
from hearts_referee.errors import HostError
from hearts_referee.record import parse_record
from hearts_sdk import STANDARD, Rules
from simulated_ladder import new_ladder, plan, play
from simulated_site import SHORT, Hosted, TestClient, press, real_games
from support import hearts_json


def test_every_link_leads_somewhere_and_nothing_comes_from_elsewhere(hosted):
    token = hosted.invite("owner")
    hosted.enter(token, "mine", b"1")
    hosted.play()
    hosted.enter(token, "mine", b"2")
    hosted.play((1, 1, 2, 5))
    browser, waiting, seen = hosted.browser(token), {"/", "/join", "/signin"}, set()
    while waiting:
        seen.add(path := waiting.pop())
        answer = browser.get(path)
        assert answer.status_code == 200, path
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        if "html" in answer.headers["content-type"]:
            links = re.findall(r'(?:href|src)="(?!#|data:)([^"#]*)', answer.text)
            assert all(re.match("/(?!/)", link) for link in links), path
            waiting |= set(map(html.unescape, links)) - seen
    assert {"/matches/2/games/4", "/bots/4?version=1", "/submissions/1/source", "/api"} <= seen
    assert browser.head("/").status_code == 200


def test_the_apis_standings_are_the_commands(hosted):
    hosted.enter(hosted.invite("owner"), "mïne")
    assert hosted.api().get("standings").json()["games"] == 0
    hosted.play()
    printed = hearts_json("ladder", "standings", "--db", hosted.database.path)
    assert hosted.api().get("standings").json() == printed
    assert printed["games"] == 4


def test_a_local_ladder_can_be_shown_with_no_runner(tmp_path):
    database = new_ladder(tmp_path / "ladder.db", "abcd")
    client = TestClient(create_app(database))
    assert "unrated" in client.get("/").text
    play(database, plan(database))
    assert client.get("/api/v1/standings").json()["games"] == 4
    assert "unrated" not in client.get("/").text


def test_an_empty_ladder_has_every_page(tmp_path):
    browser = Hosted(tmp_path / "ladder.db", house=()).browser()
    for path in "/", "/matches", "/rules", "/enter", "/join", "/api", "/standings.csv":
        assert browser.get(path).status_code == 200
    for path in "/bots/1", "/matches/1", "/matches/1/games/1", "/final.csv", f"/bots/{10**30}":
        assert browser.get(path).status_code == 404


def test_join_upload_withdraw_and_go_back(hosted):
    browser, code = hosted.browser(), hosted.write(accounts.new_join_code)
    assert "not this ladder" in browser.post("/join", data={"name": "new", "code": "x"}).text
    joined = browser.post("/join", data={"name": " new ", "code": code.upper()})
    token = re.search(r"hearts_\w+", joined.text)[0]
    assert "not approved your account yet" in browser.get("/account").text
    assert hosted.browser().post("/join", data={"name": "NEW", "code": code}).status_code == 409
    hosted.write(accounts.set_state, hosted.account(token), accounts.AccountState.ACTIVE)

    page = press(browser, "/submissions", files={"file": ("C:\\bots\\a b.py", b"pass")})
    assert page.url.path == "/submissions/1"
    assert 'http-equiv="refresh"' in page.text
    assert browser.get("/submissions/1/source").content == b"pass"
    hosted.advance(1, state="failed", failed_step="build", reason="No.", logs={"build": "line 3"})
    steps = hosted.api(token).get("submissions/1").json()["steps"]
    assert [step["state"] for step in steps] == ["done", "failed", "skipped"]
    assert "line 3" in browser.get(page.url).text
    assert 'http-equiv="refresh"' not in browser.get(page.url).text

    hosted.enter(token, "mine", b"1")
    hosted.enter(token, "mine", b"2")
    assert "Version 1 will play" in press(browser, "/account/versions/1").text
    assert press(browser, "/account/versions/3").status_code == 404
    assert hosted.api(token).post("account/withdraw").json()["chosen"] is None
    assert hosted.api(token).post("account/versions/2").json()["chosen"] == 2

    new = re.search(r"hearts_\w+", press(browser, "/account/token").text)[0]
    assert (hosted.account(token), hosted.account(new).name) == (None, "new")
    assert browser.get("/account").url.path == "/account"


def test_nobody_is_left_waiting_for_a_runner_or_a_sandbox(hosted):
    token = hosted.invite("owner")
    browser, client = hosted.browser(token), hosted.api(token)
    hosted.upload(token)
    paths = "/", "/enter", "/account", "/submissions/1", "/api/v1/ladder", "/healthz"
    assert not [path for path in paths if "not running" in browser.get(path).text]
    hosted.now += 60  # with no heartbeat, and so no write either
    assert all("runner is not running" in browser.get(path).text for path in paths)
    assert browser.get("/healthz").json()["runner"] == "stopped"

    hosted.report(upload_problem="bubblewrap is missing.")
    assert all("bubblewrap is missing" in browser.get(path).text for path in ("/enter", "/account"))
    refused = client.post("submissions", files={"file": ("bot.py", b"pass")})
    assert (refused.status_code, "bubblewrap is missing" in refused.text) == (503, True)


def test_a_broken_database_is_unhealthy_and_its_path_is_not_shown(hosted):
    hosted.write(lambda connection: connection.execute(sa.text("DROP TABLE notices")))
    for path in "/", "/healthz", "/api/v1/standings":
        answer = hosted.browser().get(path)
        assert (answer.status_code, "ladder.db" in answer.text) == (503, False)


def test_the_final_takes_the_front_page_and_stays_frozen(hosted):
    hosted.enter(hosted.invite("=owner"), "@mine;=1")
    hosted.write(change_settings, deadline=hosted.now)
    hosted.play(stage="final")
    standings = hosted.write(read_standings, "final").as_json()
    hosted.write(notices.write_final, notices.Final(True, 1, 1, standings))
    hosted.write(entries.retire, "@mine;=1")
    hosted.publish()
    browser = hosted.browser()
    assert all(word in browser.get("/").text for word in ("Final standings", "frozen", "@mine"))
    assert "@mine" not in browser.get("/standings").text
    assert browser.get("/api/v1/final").json()["standings"] == standings
    rows = csv.DictReader(browser.get("/final.csv").content.decode("utf-8-sig").splitlines())
    mine = next(row for row in rows if "mine" in row["name"])
    assert (mine["name"], mine["owner"], mine["games"]) == ("'@mine;'=1", "'=owner", "4")


def test_matches_are_paged_by_bot_and_a_void_one_teaches_nothing(hosted):
    hosted.enter(hosted.invite("owner"), "mine")
    tables = (1, 2, 3, 4), (1, 1, 2, 3), (1, 2, 4, 4), (1, 2, 3, 3), (4, 4, 4, 4)
    for table in tables:
        hosted.play(table)
    client = hosted.api()

    def listed(**query):
        return [match["id"] for match in client.get("matches", params=query).json()]

    assert (listed(limit=2), listed(before=4), listed(bot=4)) == ([5, 4], [3, 2, 1], [5, 3, 1])
    assert listed(bot=4, before=5, limit=1) == [3]
    assert client.get("bots/4").json()["moments"]["worst_deals"]
    for match in 1, 3:
        hosted.write(void, match)
    assert client.get("bots/4").json()["moments"]["worst_deals"] == []
    assert "voided" in hosted.browser().get("/matches/1").text


def test_a_matchs_scores_belong_to_the_right_bots(hosted):
    hosted.enter(hosted.invite("owner"), "mine")
    match = hosted.play(outcomes=real_games(games=8))
    packed = hosted.api().get(f"matches/{match}/records").content
    records = [json.loads(line) for line in gzip.decompress(packed).splitlines()]
    shown = hosted.api().get(f"matches/{match}").json()["results"]
    assert [game["scores"] for game in shown] == [
        [record["scores"][record["seats"].index(name)] for name in "abcd"] for record in records
    ]


def test_a_deal_is_bad_only_if_others_did_better_with_its_cards():
    def record(seating, hands, faults=()):
        real = json.loads(real_games()[seating].record)
        real["hands"] = [real["hands"][0] | {"points": points} for points in hands]
        return parse_record(json.dumps(real | {"faults": faults}))

    # Player 0 sits in seat 0, then 1, 2 and 3. Whoever sits in seat 0 takes 20 in the first hand.
    doomed, crash = [20, 2, 2, 2], {"seat": 2, "cause": "crash", "hand": 2, "trick": 4}
    records = {
        1: record(0, [doomed, [0, 26, 26, 26]]),
        2: record(1, [doomed, [5, 17, 2, 2]]),
        3: record(2, [doomed, [0, 1, 25, 0]], [crash]),
        4: record(3, [doomed, [13, 0, 13, 0]]),
    }
    found = find_moments(7, records, [0])
    assert [(d.game, d.hand, d.seat, d.points, d.others) for d in found.worst_deals] == [
        (2, 2, 1, 17, 9)
    ]
    assert [(moon.game, moon.hand) for moon in found.moons] == [(1, 2)]
    assert [(slip.game, slip.trick, slip.cause) for slip in found.faults] == [(3, 4, "crash")]


def test_the_rules_page_states_every_setting_in_force(hosted):
    others = {
        **{"passing": ["none"], "unpassable": ["QS"], "ties": "play_on"},
        **{"queen_forced": "always", "moon": "off"},
    }
    for key, value in STANDARD.settings().items():
        other = others.get(key) or (not value if isinstance(value, bool) else value + 1)
        assert rules_in_words(Rules.from_settings({key: other})) != rules_in_words(STANDARD), key
    file = re.search(r'id="rules-file">(.*?)</pre>', hosted.browser().get("/rules").text, re.S)[1]
    assert Rules.from_settings(tomllib.loads(html.unescape(file))) == SHORT


def test_a_missing_extra_gives_the_line_that_installs_it(monkeypatch):
    monkeypatch.setattr("hearts_referee.errors.find_spec", lambda _: None)
    with pytest.raises(HostError, match=r"pip install .*\[server\]"):
        require_server()


@pytest.mark.parametrize("new_place", ["postgresql"], indirect=True)
def test_the_site_works_on_postgresql(new_place):
    hosted = Hosted(new_place)
    token = hosted.invite("owner")
    hosted.enter(token, "mine")
    hosted.play()
    browser, client = hosted.browser(token), hosted.api(token)
    assert "queue" in press(browser, "/submissions", files={"file": ("a\0.py", b"\0")}).text
    for path in [
        "/",
        "/bots/4",
        "/matches",
        "/matches?bot=4",
        "/matches/1",
        "/matches/1/games/4",
        "/account",
    ]:
        assert browser.get(path).status_code == 200, path
    assert gzip.decompress(client.get("matches/1/records").content).count(b"\n") == 4
    assert client.get(f"matches/{2**31 - 1}").status_code == 404
    hosted.database.close()

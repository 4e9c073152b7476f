"""Whatever an entrant can write stays text, on every page."""

import re
from html.parser import HTMLParser

from hearts_ladder import entries
from hearts_ladder.hosting import accounts
from hearts_ladder.hosting.match_logs import FaultNote, keep_match_log
from hearts_ladder.hosting.settings import change_settings
from in_process import Random
from simulated_site import real_games

MARKUP = "'\"></script></title><xss on=1>{{7*7}}"


class Noting(Random):
    def play(self, view):
        view.note(MARKUP)
        if view.trick_number == 9:
            raise ValueError(MARKUP)
        return view.legal[0]


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.names |= {tag, *(name for name, _ in attributes)}

    def handle_data(self, data):
        self.text += data


def test_names_notes_and_logs_stay_text(hosted):
    hosted.write(change_settings, title=f"title{MARKUP}")
    token, code = hosted.invite(f"a{MARKUP}", is_host=True), hosted.write(accounts.new_join_code)
    version = hosted.enter(token, f"bot{MARKUP}", logs={"build": f"log{MARKUP}\x1b[2J\u202e"})
    hosted.upload(token, "file\r\nX: 1\"'<xss>", state="failed", reason=f"reason{MARKUP}")
    match = hosted.play(outcomes=real_games((Random,) * 3 + (Noting,), (*"abc", MARKUP)))
    fault = FaultNote(1, 1, 1, "error", MARKUP, MARKUP, f"traceback{MARKUP}")
    hosted.write(keep_match_log, version.id, match, [fault], f"output{MARKUP}")
    hosted.write(entries.set_paused, version.id, f"pause{MARKUP}", hosted.now)
    hosted.publish()

    browser = hosted.browser(token)
    paths = "/ /bots/4 /bots/1 /bots/4/logs /bots/1/head-to-head /matches /matches?bot=4 /matches/1"
    paths += " /matches/1/games/1 /account /submissions/1 /submissions/2 /rules /enter /api /none"
    pages = [browser.get(path).text for path in paths.split()]
    pages.append(browser.post("/join", data={"name": f"A{MARKUP}", "code": code}).text)
    parsed = [Elements(page) for page in pages]
    assert not [page for page in parsed if page.names & {"xss", "on"}]
    text = "".join(page.text for page in parsed)
    for kind in "title", "a", "bot", "log", "reason", "traceback", "output", "pause", "Error: ":
        assert kind + MARKUP in text
    assert '"note":"\'\\"' in pages[8]
    assert not re.search("[\x1b\u202e]", text)

    headers = browser.get("/submissions/2/source").headers
    assert re.fullmatch(r"attachment; filename\*=UTF-8''[\w%.-]+", headers["content-disposition"])
    assert headers["content-type"] == "application/octet-stream"
    assert headers["x-content-type-options"] == "nosniff"

"""Who may see and change what, tried on every route that the site has."""

import gzip
import json
import re

import pytest

from hearts_ladder import entries, schema
from hearts_ladder.hosting import accounts
from hearts_ladder.hosting.match_logs import FaultNote, keep_match_log
from hearts_ladder.terms import read_terms
from hearts_ladder.web import api, entrant_pages, ladder_pages
from simulated_site import SECRET, Hosted, press

PRIVATE = "source", "build-log", "file-name", "reason", "output", "traceback", "position", "pause"


def routes(method):
    routers = ladder_pages.router, entrant_pages.router, api.public, api.private
    return [route.path for router in routers for route in router.routes if method in route.methods]


def everything(hosted, token, **ids):
    """All that a reader can fetch, by page and by API, about these numbers."""
    browser, client = hosted.browser(token), hosted.api(token)
    ids = {"bot": [4], "match": [1], "game": [1], "submission": [1, 2]} | ids
    texts = []
    for route in routes("GET"):
        paths = {route}
        for name, numbers in ids.items():
            paths = {path.replace(f"{{{name}}}", str(n)) for path in paths for n in numbers}
        for path in paths:
            answer = (client if "/v1/" in path else browser).get(f"http://testserver{path}")
            assert answer.status_code in (200, 401, 404, 429), path
            packed = answer.headers["content-type"] == "application/gzip"
            texts += [gzip.decompress(answer.content).decode() if packed else answer.text]
            texts += answer.headers.values()
    return "\n".join(texts)


@pytest.fixture(scope="module")
def owned(tmp_path_factory):
    hosted = Hosted(tmp_path_factory.mktemp("privacy") / "ladder.db")
    tokens = {
        name: hosted.invite(name, is_host=name == "host") for name in ("owner", "other", "host")
    }
    owner = tokens["owner"]
    version = hosted.enter(owner, "mine", b"private-source", {"build": "private-build-log"})
    hosted.upload(owner, "private-file-name.zip", state="failed", reason="private-reason")
    hosted.enter(tokens["other"], "theirs")
    fault = FaultNote(1, 1, 1, "error", "failed", "private-position", "private-traceback")
    hosted.write(keep_match_log, version.id, hosted.play(), [fault], "private-output")
    hosted.write(entries.set_paused, version.id, "private-pause", hosted.now)
    hosted.publish()
    yield hosted, tokens
    hosted.database.close()


@pytest.mark.parametrize("reader", ["owner", "host", "other", None])
def test_source_and_logs_are_for_their_owner_and_the_host(owned, reader):
    hosted, tokens = owned
    seen = everything(hosted, tokens.get(reader))
    found = tuple(word for word in PRIVATE if f"private-{word}" in seen)
    assert found == (PRIVATE if reader in ("owner", "host") else ())
    assert not [token for token in tokens.values() if token in seen]
    with hosted.database.reading() as connection:
        assert read_terms(connection).secret.hex() not in seen


def test_anothers_upload_looks_just_like_a_missing_one(owned):
    hosted, tokens = owned
    client = hosted.api(tokens["other"])
    for ending in "", "/source":
        theirs, missing = (client.get(f"submissions/{n}{ending}") for n in (1, 99))
        assert (theirs.status_code, theirs.text) == (404, missing.text)


def test_no_request_changes_anothers_bot(hosted):
    owner, other = hosted.invite("owner"), hosted.invite("other")
    hosted.enter(owner, "mine", b"1")
    hosted.enter(owner, "mine", b"2")
    waiting = hosted.upload(owner)
    before = hosted.api(owner).get("account").json()
    browser, client = hosted.browser(other), hosted.api(other)
    claims = {"account": 1, "account_id": 1, "bot": 4, "name": "owner"}
    replacing = [path for path in routes("POST") if path.endswith(("token", "signout"))]
    for route in [*(path for path in routes("POST") if path not in replacing), replacing[-1]]:
        path, files = route.replace("{version}", "1"), {"file": ("mine.py", b"3")}
        if "/v1/" in path:
            answer = client.post(f"http://testserver{path}", params=claims, files=files)
        else:
            answer = press(browser, path, params=claims, files=files if "subm" in path else None)
        assert answer.status_code < 500
    assert hosted.count(schema.submissions) == 5  # so the requests did get through
    assert hosted.api(owner).get("account").json() == before
    assert hosted.api(owner).get(f"submissions/{waiting}").json()["state"] == "queued"


def test_an_unfinished_match_shows_no_cards_secret_or_logs(hosted):
    owner = hosted.invite("owner")
    hosted.enter(owner, "mine")
    match = hosted.play(end=False)
    with hosted.database.reading() as connection:
        secrets = SECRET.hex(), read_terms(connection).match_secret("key-1").hex(), "key-1"
    cards = re.compile(r"([2-9TJQKA][CDHS] ){3}")
    seen = everything(hosted, owner, submission=[1])
    assert "withheld until it does" in seen
    assert not cards.search(seen)
    assert not [secret for secret in secrets if secret in seen]
    client = hosted.api(owner)
    assert client.get(f"matches/{match}/records").status_code == 404
    assert client.get("matches").json() == client.get("bots/4/logs").json() == []
    assert client.get(f"matches/{match}").json()["results"] == []

    seen = everything(hosted, None, match=[hosted.play()])
    assert cards.search(seen)
    assert SECRET.hex() in seen


def test_a_revoked_token_ends_its_browsers_visit(hosted):
    token = hosted.invite("owner")
    browser = hosted.browser(token)
    hosted.write(accounts.revoke_token, hosted.account(token))
    assert browser.get("/account").url.path == "/signin"
    assert hosted.api(token).get("account").status_code == 401


def test_a_token_is_not_repeated_wherever_it_is_put(hosted):
    token, browser = hosted.invite("owner"), hosted.browser()
    hosted.write(accounts.new_join_code)
    answers = [
        *(browser.get(path + token) for path in ("/", "/bots/", "/?token=", "/matches?bot=")),
        *(browser.get(f"/api/v1/{path}{token}") for path in ("account?token=", "matches?limit=")),
        browser.post("/signin", data={"token": token + "x"}),
        browser.post("/join", data={"name": token, "code": token}),
        browser.post("/api/v1/join", content=json.dumps({"name": [token]})),
        hosted.api(token + "x").get("account"),
    ]
    assert [a.status_code for a in answers] == [404, 404, 200, 422, 401, 422, 401, 403, 422, 401]
    assert not [answer for answer in answers if token in answer.text + str(answer.headers)]

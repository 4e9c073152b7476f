"""`hearts submit` against the real site on loopback, with the test as the runner."""

import io
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import threading
import zipfile
from contextlib import contextmanager

import pytest
import uvicorn
from starlette.responses import HTMLResponse, RedirectResponse

from hearts_ladder import schema
from hearts_ladder.hosting.settings import change_settings
from hearts_ladder.remote import RemoteLadder
from hearts_ladder.submitting import follow, submit_bot
from hearts_referee.errors import HostError, InputError
from hearts_referee.program import find_bot
from simulated_site import Hosted
from support import HEARTS, hearts, wait_until, write_bot

TOKEN = "hearts_0123456789"


@contextmanager
def serving(app):
    """Yields the address, and a list that fills with each request's method, path and headers."""
    requests = []

    async def noting(scope, receive, send):
        requests.append((scope["method"], scope["path"], dict(scope["headers"])))
        await app(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(noting, lifespan="off", ws="none", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield address, requests
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def hosted(tmp_path):
    site = Hosted(tmp_path / "ladder.db")
    site.token = site.invite("owner")
    with serving(site.app) as (site.address, site.requests):
        yield site
    site.database.close()


@pytest.fixture
def bot(tmp_path):
    (folder := tmp_path / "mybot").mkdir()
    write_bot(folder, "bot")
    (folder / "bot.toml").write_text('name = "mybot"\nrun = "python bot.py"\n')
    (folder / ".env").write_text("PASSWORD=1")
    return folder


def test_it_sends_the_bots_own_files_and_no_proxy_sees_the_token(hosted, bot):
    with serving(HTMLResponse("")) as (proxy, proxied):
        given = {"HEARTS_TOKEN": f'"{hosted.token}"\r', "http_proxy": proxy, "no_proxy": ""}
        page = hosted.address.removeprefix("http://") + "/enter?x=1"
        done = hearts("submit", bot, "--to", page, "--json", env=os.environ | given)
    assert proxied == []
    printed = json.loads(done.stdout)
    assert (printed["state"], printed["url"]) == ("queued", f"{hosted.address}/submissions/1")
    described = hosted.api(hosted.token).get("submissions/1").json()
    assert printed == described | {"url": printed["url"]}
    sent = zipfile.ZipFile(io.BytesIO(hosted.api(hosted.token).get("submissions/1/source").content))
    assert sent.namelist() == ["bot.py", "bot.toml"]


def test_an_entrant_needs_no_web_server_or_database():
    code = "import sys, hearts_ladder.submitting; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"fastapi", "starlette", "jinja2", "sqlalchemy"}.intersection(loaded)


def test_waiting_shows_a_failed_steps_log_as_plain_text(hosted, bot):
    archive = shutil.make_archive(bot, "gztar", bot)
    with subprocess.Popen(
        [HEARTS, "submit", archive, "--to", hosted.address, "--wait"],
        env=os.environ | {"HEARTS_TOKEN": hosted.token},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as command:
        wait_until(lambda: hosted.count(schema.submissions), 120)
        logs = {"unpack": "Found it.", "build": "\x1b]0;title\x07line 3: no"}
        hosted.advance(1, state="failed", failed_step="build", reason="No\x1b[2J.", logs=logs)
        output = command.stdout.read()
    assert command.returncode == 1
    assert "build: failed\n  \\x1b]0;title\\x07line 3: no\nIt did not enter: No\\x1b[2J." in output
    assert hosted.token not in output


def test_nothing_is_uploaded_that_the_ladder_would_refuse(hosted, bot):
    def refused(error, words, token=hosted.token):
        with pytest.raises(error, match=words):
            submit_bot(RemoteLadder(hosted.address, token), find_bot(str(bot)))

    refused(InputError, "does not know that token.*HEARTS_TOKEN", TOKEN)
    hosted.write(change_settings, upload_bytes=10**6)
    (bot / "weights").write_bytes(random.Random(0).randbytes(10**6))
    refused(InputError, "over the limit of 1 MB")
    hosted.report(upload_problem="There is no sandbox.")
    refused(HostError, "There is no sandbox")
    hosted.write(change_settings, deadline=0)
    refused(InputError, "deadline has passed")
    assert {method for method, _, _ in hosted.requests} == {"GET"}


def test_waiting_ends_with_a_rating_or_when_no_runner_comes(hosted, bot):
    ladder = RemoteLadder(hosted.address, hosted.token)
    sent = submit_bot(ladder, find_bot(str(bot)))

    def pass_time(_):
        hosted.now += 15

    with pytest.raises(HostError, match=r"runner is not running.*upload is kept"):
        list(follow(ladder, sent, lambda: hosted.now, pass_time))

    hosted.report()
    version = hosted.enter(hosted.token, "mybot")
    runner = iter([lambda: hosted.advance(1, state="active", version_id=version.id), hosted.play])
    seen = list(follow(ladder, sent, sleep=lambda _: next(runner)()))
    assert [(p.state, p.standing and p.standing.games) for p in seen] == [
        *(("queued", None), ("active", None), ("active", 4))
    ]


def test_the_token_goes_to_no_other_site_and_along_no_redirect(bot):
    with serving(HTMLResponse("<p>Hello")) as (other, reached):
        with serving(RedirectResponse(f"{other}/api/v1/account")) as (moved, _):
            ladder = RemoteLadder(moved, TOKEN)
            with pytest.raises(InputError, match=f"redirects to {other},"):
                ladder.ask("GET", "account", dict)
        assert reached == []
        with pytest.raises(InputError, match="not a Hearts Arena ladder"):
            submit_bot(RemoteLadder(other, TOKEN), find_bot(str(bot)))
    assert TOKEN not in str(reached)


@pytest.mark.parametrize(
    ("address", "token", "words"),
    [
        ("http://ladder.example", TOKEN, "Plain HTTP"),
        ("http://192.0.2.1:8000", TOKEN, "Plain HTTP"),
        ("http://localhost.example", TOKEN, "Plain HTTP"),
        ("http://localhost@ladder.example", TOKEN, "takes a ladder's address"),
        ("ftp://localhost", TOKEN, "takes a ladder's address"),
        ("localhost:99999", TOKEN, "takes a ladder's address"),
        ("a..b", TOKEN, "takes a ladder's address"),
        ("", TOKEN, "takes a ladder's address"),
        (TOKEN, TOKEN, "The token goes in HEARTS_TOKEN"),
        ("localhost", " ", "is not set"),
        ("localhost", f"{TOKEN}\nX: 1", "does not hold a token"),
    ],
)
def test_an_unsafe_address_or_token_is_refused_before_anything_is_sent(address, token, words):
    with pytest.raises(InputError, match=words) as refusal:
        RemoteLadder(address, token)
    assert TOKEN not in str(refusal.value)


def test_an_address_without_a_scheme_is_https_unless_it_is_this_machine():
    assert RemoteLadder("ladder.example/rules", TOKEN).address == "https://ladder.example"
    assert RemoteLadder("[::1]:8000", TOKEN).address == "http://[::1]:8000"

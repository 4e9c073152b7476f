import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from hearts_ladder import schema
from hearts_ladder.hosting import accounts
from hearts_ladder.hosting.settings import change_settings
from hearts_ladder.web import entrant_pages
from hearts_ladder.web.rate_limits import RateLimit
from simulated_site import press

FORMS = [
    route.path.replace("{version}", "1")
    for route in entrant_pages.router.routes
    if "POST" in route.methods
]
FILE = {"file": ("bot.py", b"print()")}


def revision(hosted):
    with hosted.database.reading() as connection:
        return connection.execute(schema.ladder.select()).one().revision


def test_forms_resist_other_sites(hosted):
    token = hosted.invite("owner")
    hosted.enter(token, "mine")
    browser, before = hosted.browser(token), revision(hosted)
    for headers in (
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://testserver:81"},
        {"Origin": "null"},
        {"Origin": "http://["},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://testserver"},
    ):
        for form in FORMS:  # with the right key, so that only the header can stop it
            assert press(browser, form, headers=headers).status_code == 403, (form, headers)

    others = hosted.browser(hosted.invite("other"))
    others_key = others.get("/account").text.split('name="form_key" value="')[1][:64]
    for form in set(FORMS) - {"/join", "/signin"}:
        for data in {}, {"form_key": others_key}, {"form_key": "é"}:
            files = FILE if form == "/submissions" else None
            assert browser.post(form, data=data, files=files).status_code == 403, form
        assert browser.get(form).status_code == 405
    assert browser.post("/api/v1/account/withdraw").status_code == 401  # a cookie is not enough
    assert revision(hosted) == before + 1  # the invitation

    own = {"Origin": "http://testserver"}
    assert "will be withdrawn" in press(browser, "/account/withdraw", headers=own).text


def test_the_cookie_is_hidden_from_scripts_and_from_plain_http(hosted):
    browser = hosted.browser(base_url="https://testserver", follow_redirects=False)
    cookie = browser.post("/signin", data={"token": hosted.invite("owner")}).headers["set-cookie"]
    assert cookie.startswith("__Host-")
    assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/"} <= set(cookie.split("; "))
    assert browser.get("/account").status_code == 200
    press(browser, "/signout")
    assert browser.get("/account").status_code == 303


def stream(hosted, path, token=None, headers=(), megabytes=100):
    """Sends an endless file. Returns the status, and how many chunks of 1 MB were asked for."""
    sent, statuses = [], []
    given = {"content-type": "multipart/form-data; boundary=b", **dict(headers)}
    given |= {"authorization": f"Bearer {token}", "cookie": f"hearts={token}"} if token else {}
    scope = {
        **{"type": "http", "method": "POST", "scheme": "http", "path": path, "query_string": b""},
        "headers": [(name.encode(), value.encode()) for name, value in given.items()],
    }

    async def receive():
        head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.zip"\r\n\r\n'
        sent.append(1)
        body = head * (len(sent) == 1) + b"x" * 10**6
        return {"type": "http.request", "body": body, "more_body": len(sent) < megabytes}

    async def send(message):
        statuses.append(message.get("status"))

    asyncio.run(hosted.app(scope, receive, send))
    return statuses[0], len(sent)


def test_a_body_is_read_no_further_than_it_must_be(hosted):
    hosted.write(change_settings, upload_bytes=3 * 10**6)
    token = hosted.invite("owner")
    waiting = hosted.write(accounts.join, "new", hosted.write(accounts.new_join_code), hosted.now)
    assert stream(hosted, "/api/v1/submissions") == (401, 0)
    assert stream(hosted, "/submissions") == (303, 0)
    for path in "/submissions", "/api/v1/submissions":
        assert stream(hosted, path, waiting) == (403, 0)
        assert stream(hosted, path, token, {"content-length": "4000000"}) == (413, 0)
        assert stream(hosted, path, token) == (413, 4)
    for path in "/signin", "/join", "/api/v1/join", "/account/withdraw":
        assert stream(hosted, path, token) == (413, 1)
    assert hosted.count(schema.submissions) == 0

    client = hosted.api(token)
    for size, status in (3 * 10**6 + 1, 413), (3 * 10**6, 202), (0, 400):
        answer = client.post("submissions", files={"file": ("a.zip", b"x" * size)})
        assert answer.status_code == status


def test_uploads_have_an_hourly_limit(hosted):
    hosted.write(change_settings, uploads_an_hour=2)
    client = hosted.api(hosted.invite("owner"))
    answers = [client.post("submissions", files=FILE) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [202, 202, 429]
    assert hosted.api(hosted.invite("other")).post("submissions", files=FILE).status_code == 202
    hosted.now += int(answers[-1].headers["Retry-After"])
    assert client.post("submissions", files=FILE).status_code == 202


def test_a_class_behind_one_address_joins_and_uploads_in_one_instant(hosted):
    code = hosted.write(accounts.new_join_code)
    with hosted.api() as client:

        def enter(number):
            joining = {"name": f"student {number}", "code": code}
            assert client.post("join", json=joining | {"code": "typo"}).status_code == 403
            token = client.post("join", json=joining).json()["token"]
            hosted.write(accounts.set_state, hosted.account(token), accounts.AccountState.ACTIVE)
            signed, content = {"Authorization": f"Bearer {token}"}, token.encode() * 1000
            made = client.post("submissions", files={"file": ("a.py", content)}, headers=signed)
            source = client.get(f"submissions/{made.json()['id']}/source", headers=signed)
            return source.content == content

        with ThreadPoolExecutor(50) as pool:
            assert all(pool.map(enter, range(50)))


@pytest.mark.parametrize(("peer", "is_proxy"), [("127.0.0.1", True), ("192.0.2.1", False)])
def test_guesses_are_limited_by_the_address_that_the_proxy_saw(hosted, peer, is_proxy):
    code, token = hosted.write(accounts.new_join_code), hosted.invite("owner")
    hosted.app = ProxyHeadersMiddleware(hosted.app)  # as `serve_site` has it
    client = hosted.api(client=(peer, 1))

    def join(code, seen, claimed="198.51.100.0"):
        headers = {"X-Forwarded-For": f"{claimed}, {seen}"}
        return client.post("join", json={"name": seen, "code": code}, headers=headers).status_code

    guesses = [join("wrong", "203.0.113.1", f"198.51.100.{n}") for n in range(61)]
    assert guesses == [403] * 60 + [429]
    assert join(code, "203.0.113.1") == 429
    assert join(code, "203.0.113.2") == (201 if is_proxy else 429)
    hosted.now += 3
    assert join(code, "203.0.113.1") == 201

    browser = hosted.browser(client=(peer, 1))
    answers = [browser.post("/signin", data={"token": "wrong"}) for _ in range(21)]
    assert [answer.status_code for answer in answers] == [401] * 20 + [429]
    assert answers[-1].headers["Retry-After"] == "3"
    assert browser.post("/signin", data={"token": f" {token}\n"}).url.path == "/account"


def test_one_ipv6_network_is_one_sender():
    limit = RateLimit(1, 60, time.time)
    senders = "2001:db8::1", "2001:db8::2", "2001:db8:0:1::1", "192.0.2.1", "::ffff:192.0.2.1"
    assert [bool(limit.take(sender)) for sender in senders] == [False, True, False, False, True]

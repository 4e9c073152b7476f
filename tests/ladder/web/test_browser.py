"""An entrant's whole way, in Chromium, against a real `hearts ladder serve` and its sandbox."""

import html
import io
import re
import subprocess
import zipfile
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from hearts_ladder.hosting import accounts
from hearts_ladder.hosting.field import open_for_hosting
from hearts_ladder.hosting.settings import change_settings
from simulated_ladder import new_ladder
from support import HEARTS, needs, needs_sandbox, wait_until

PATIENCE = 180_000  # ms


@pytest.fixture
def served(tmp_path):
    """Only the fast house bots play, and they rest after one board."""
    needs_sandbox()
    log = tmp_path / "serve.log"
    with closing(new_ladder(tmp_path / "ladder.db")) as database, log.open("w") as output:
        open_for_hosting(database)
        with database.writing() as connection:
            change_settings(connection, target_games=4, least_free_bytes=0, upload_bytes=10**6)
        command = [HEARTS, "ladder", "serve", "--db", database.path, "--port", "0"]
        with subprocess.Popen(command, stdout=output, stderr=output) as server:
            try:
                yield database, wait_until(lambda: re.search(r"http://\S+", log.read_text()), 90)[0]
            finally:
                server.terminate()
    assert not re.search("Traceback|hearts_[0-9a-f]{40}", log.read_text())


@pytest.fixture
def browser():
    chromium = needs("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def upload(page, name, content):
    page.get_by_label("zip or tar").set_input_files(
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    )
    page.get_by_role("button", name="Upload", exact=True).click()


def test_join_fail_a_build_upload_again_get_ranked_and_watch_a_replay(browser, served):
    database, site = served
    with database.writing() as connection:
        code = accounts.new_join_code(connection)
    page, trouble, asked = browser.new_page(base_url=site, reduced_motion="reduce"), [], []
    page.set_default_timeout(PATIENCE)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: asked.append(request.url))

    def sees(selector, text):
        expect(page.locator(selector)).to_contain_text(text, timeout=PATIENCE)

    page.goto("/enter")
    example = html.unescape(page.inner_html("#example"))
    page.get_by_role("link", name="Join").click()
    page.get_by_label("Your name").fill("<b>team</b>")
    page.get_by_label("Join code").fill(code)
    page.get_by_role("button", name="Join").click()
    token = page.inner_text("#token")
    page.get_by_role("link", name="I have saved it").click()
    sees("#upload", "not approved your account yet")
    with database.writing() as connection:
        account = accounts.authenticate(connection, token)
        accounts.set_state(connection, account, accounts.AccountState.ACTIVE)

    upload(page, "huge.zip", bytes(10**6 + 1))  # once the page has noticed the approval
    assert "limit of 1 MB" in page.eval_on_selector("[type=file]", "f => f.validationMessage")
    with zipfile.ZipFile(broken := io.BytesIO(), "w") as archive:
        manifest = 'name = "lowest"\nrun = "python bot.py"\nbuild = "python -m py_compile bot.py"'
        archive.writestr("lowest/bot.toml", manifest)
        archive.writestr("lowest/bot.py", example.replace("(Bot):", "(Bot)"))
    upload(page, "lowest.zip", broken.getvalue())
    sees("#outcome", "It did not enter")
    sees(".failed", re.compile(r"Build.*line 3.*SyntaxError", re.S))

    page.get_by_role("link", name="Upload again").click()
    upload(page, "lowest.py", example.encode())
    sees("#outcome", re.compile(r"Rated \d+ .* of 4, provisional"))
    page.get_by_role("link", name="Standings").click()
    sees("tr.mine", re.compile(r"lowest <b>team</b>.*±", re.S))
    page.get_by_role("link", name="lowest").click()
    page.get_by_role("link", name=re.compile(r"^#\d+")).first.click()
    page.get_by_role("link", name="Game 2").click()
    sees("h1", "Game 2")
    played = page.locator("article:not([hidden]) .card.played")
    tricks = []
    for _ in range(6):  # the pass, and then the first trick
        page.keyboard.press("ArrowRight")
        tricks.append(played.evaluate_all("cards => cards.map(card => card.dataset.card)"))
    assert (tricks[2], [*map(len, tricks)]) == (["2C"], [0, 0, 1, 2, 3, 4])
    assert trouble == []
    assert all(url.startswith(site) and token not in url for url in asked)

    phone = browser.new_page(
        base_url=site, java_script_enabled=False, viewport={"width": 340, "height": 700}
    )
    phone.set_default_timeout(PATIENCE)
    phone.goto("/account")
    phone.get_by_label("Token").fill(token)
    phone.get_by_role("button", name="Sign in").click()
    phone.get_by_role("button", name="Withdraw").click()
    wait_until(lambda: "lowest" not in phone.request.get("/standings.csv").text(), 90)
    for path in "/", "/bots/4", "/matches", "/submissions/1", "/rules", "/enter", "/account":
        phone.goto(path)
        assert phone.evaluate("document.documentElement.scrollWidth") == 340, path
    phone.get_by_role("button", name="Go back to v1").click()
    wait_until(lambda: "lowest" in phone.request.get("/standings.csv").text(), 90)

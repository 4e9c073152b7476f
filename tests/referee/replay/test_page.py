"""The page in real Chromium, served under its own Content-Security-Policy."""

import json

import pytest
from playwright.sync_api import expect, sync_playwright

from hearts_referee.record import parse_record
from hearts_referee.replay.page import CONTENT_SECURITY_POLICY, render_page
from hearts_sdk import Rules
from in_process import play_records
from recorded_games import HOSTILE, bare, match_records
from support import needs

ADDRESS = "http://localhost/replay"
RECORDS = match_records()[:4]
GAME = RECORDS[2]
FACE_UP = ".card:not(.down, .gone)"


def page_of(records, game):
    board = {number: parse_record(json.dumps(r)) for number, r in enumerate(records, 1)}
    return render_page(board, game, back=('/"><b>', "<i>Match</i>"))


@pytest.fixture(scope="module")
def tab():
    chromium = needs("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        permissions = ["clipboard-read", "clipboard-write"]
        yield browser.new_page(reduced_motion="reduce", permissions=permissions)
        browser.close()


@pytest.fixture(scope="module")
def usual():
    return page_of(RECORDS, 3)


@pytest.fixture
def show(tab, usual):
    """Opens a page. Any error in it, or any request but the first, fails the test."""
    trouble = []

    def complain(event):
        trouble.append(event)

    def show(fragment="", html=usual, size=(1280, 800)):
        def answer(route):
            if route.request.url != ADDRESS:
                complain(route.request.url)
            headers = {"Content-Security-Policy": CONTENT_SECURITY_POLICY}
            route.fulfill(body=html, content_type="text/html", headers=headers)

        tab.goto("about:blank")
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        tab.unroute_all()
        tab.route("**/*", answer)
        tab.goto(f"{ADDRESS}#{fragment}")
        return tab

    for event in "console", "pageerror":
        tab.on(event, complain)
    yield show
    for event in "console", "pageerror":
        tab.remove_listener(event, complain)
    assert trouble == []


def cards(page, selector):
    script = "cards => cards.map(card => card.dataset.card)"
    return set(page.eval_on_selector_all(f"article:not([hidden]) {selector}", script))


def test_keys_and_the_slider_step_through_the_record(show):
    page = show()
    plays = GAME["hands"][0]["plays"].split()
    assert page.inner_text("h1") == "Game 3"
    assert len(cards(page, FACE_UP)) == 52
    page.keyboard.press("ArrowRight")
    assert cards(page, ".marked") == set(" ".join(GAME["hands"][0]["passed"]).split())
    for key in "ArrowDown", "ArrowDown", "ArrowDown", "ArrowLeft":
        page.keyboard.press(key)
    assert cards(page, ".played") == set(plays[4:7])
    assert cards(page, ".gone") == set(plays[:4])
    page.locator("#slider").fill("54")
    assert cards(page, ".played") == set(plays[48:])
    page.keyboard.press("End")
    scores = page.locator("article:not([hidden]) .score").all_inner_texts()
    assert scores == list(map(str, GAME["hands"][0]["points"]))
    page.click("#card-on")
    assert page.input_value("#hand") == "2"
    page.keyboard.press(" ")
    expect(page.locator("#moment")).to_contain_text("to lead")


def test_stepping_through_the_last_hand_plays_each_card_and_stops(show):
    seen = show().evaluate(
        """() => {
          go({ hand: 4, at: "deal" });
          const seen = [];
          do seen.push(...[...document.querySelectorAll("article:not([hidden]) .played")]
            .map((card) => card.dataset.card)); while (step(1));
          return [[...new Set(seen)], document.querySelector("#moment").textContent];
        }"""
    )
    assert seen[0] == GAME["hands"][3]["plays"].split()
    assert "Game over" in seen[1]


def test_a_link_returns_to_its_position(show):
    page = show("game=2&hand=2&at=5.2&seat=1")
    page.keyboard.press("ArrowRight")
    page.click("#link")
    expect(page.locator("#link")).to_have_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link == f"{ADDRESS}#game=2&hand=2&at=5.3&seat=1"
    page = show(link.partition("#")[2])
    assert cards(page, ".played") == set(RECORDS[1]["hands"][1]["plays"].split()[16:19])
    page = show("game=x&hand=99&at=__proto__&seat=7")
    assert (page.inner_text("h1"), page.input_value("#hand")) == ("Game 3", "4")


def test_one_seat_sees_only_what_it_knew(show):
    hand = GAME["hands"][0]
    page = show("hand=1&at=pass&seat=0")
    assert cards(page, FACE_UP) == set(hand["dealt"][0].split())
    assert page.locator("#moment .chip").count() == 3
    assert page.locator(".note").count() == 0
    page.keyboard.press("ArrowRight")
    held = set(f"{hand['dealt'][0]} {hand['passed'][3]}".split()) - set(hand["passed"][0].split())
    assert cards(page, FACE_UP) == held
    assert page.locator("#moment .chip").count() == 6


def test_a_fault_leads_to_its_decision(show):
    page = show()
    page.click("#faults button")
    (fault,) = GAME["faults"]
    assert page.inner_text("#moment .fault") == f"Fault: {fault['message']}"
    assert page.inner_text("#moment h2").startswith(f"Trick {fault['trick']}")


def test_seatings_side_by_side(show):
    page = show("hand=2&at=3.4")
    page.keyboard.press("b")
    for index, record in enumerate(RECORDS):
        played = page.locator("article").nth(index).locator(".played")
        shown = played.evaluate_all("cards => cards.map(card => card.dataset.card)")
        assert set(shown) == set(record["hands"][1]["plays"].split()[8:12])
    page.get_by_role("button", name="Game 2").click()
    assert page.inner_text("h1") == "Game 2"


def test_a_seating_that_ended_early_waits_for_the_others(show):
    records = [play_records(rules=Rules(end_score=27), seating=seating)[0] for seating in range(4)]
    lengths = [len(record["hands"]) for record in records]
    assert min(lengths) < max(lengths)
    shortest = lengths.index(min(lengths)) + 1
    page = show(f"game={shortest}&hand={max(lengths)}&at=2.2&beside=1", page_of(records, 1))
    over = ["Game over" in text for text in page.locator(".caption").all_inner_texts()]
    assert over == [length < max(lengths) for length in lengths]
    page.keyboard.press("b")
    assert page.input_value("#hand") == str(min(lengths))


def test_what_bots_and_authors_wrote_stays_text(show):
    name = "</title></script><script>window.pwned=1</script>$style"
    record = GAME | {"seats": [name] * 4, "faults": [GAME["faults"][0] | {"message": HOSTILE}]}
    page = show("hand=1&at=pass", page_of([record], 1))
    assert page.inner_text(".note") == HOSTILE.replace("\x1b", "\\x1b")
    assert "<script>window.pwned" in page.inner_text("#faults")
    assert page.text_content(".plate .name") == name
    assert name in page.title()
    assert page.inner_text(".back") == "<i>Match</i>"
    assert page.evaluate("[window.pwned, document.scripts.length, document.images.length]") == [
        None,
        2,
        0,
    ]


@pytest.mark.parametrize("fragment", ["hand=1&at=pass", "hand=2&at=9.4&beside=1"])
def test_it_fits_a_small_phone(show, fragment):
    records = [record | {"seats": ["W" * 60] * 4} for record in RECORDS]
    page = show(fragment, page_of(records, 3), (320, 640))
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate(
        """[...document.querySelectorAll("article:not([hidden]) :is(.card, .plate)")].every((e) => {
          const [own, table] = [e, e.parentNode].map((each) => each.getBoundingClientRect());
          return own.left >= table.left && own.right <= table.right && own.bottom <= table.bottom;
        })"""
    )


def test_a_bare_record_opens_from_a_file_in_light_and_dark(show, tmp_path):
    page = show()
    page.unroute_all()
    (tmp_path / "page.html").write_text(page_of([bare(GAME)], 1), encoding="utf-8")
    page.goto((tmp_path / "page.html").as_uri())
    assert "Deals not checked" in page.inner_text("#subtitle")
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 241, 234)")
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 22, 21)")

"""A second reading of docs/rules.md, on lists of card names, to check the real rules against."""

RANKS = "23456789TJQKA"
STEPS = {"left": 1, "across": 2, "right": 3, "none": 0}


def costs(card):
    return 13 if card == "QS" else int(card[1] == "H")


def legal(settings, hand, plays):
    trick = plays[len(plays) // 4 * 4 :]
    if not plays:
        return [c for c in hand if c[1] == "C"] if settings["any_club_opens"] else ["2C"]
    return follows(settings, hand, plays, trick) if trick else leads(settings, hand, plays)


def leads(settings, hand, plays):
    cards = [c for c in hand if c != "QS" or settings["may_lead_queen"] or len(hand) == 1]
    broken = any(c[1] == "H" or (c == "QS" and settings["queen_breaks_hearts"]) for c in plays)
    others = [c for c in cards if c[1] != "H"]
    if broken or not settings["must_break_hearts"] or not others:
        return cards
    return cards if others == ["QS"] and settings["hearts_instead_of_queen"] else others


def follows(settings, hand, plays, trick):
    suited = [c for c in hand if c[1] == trick[0][1]]
    cards = suited or hand
    if len(plays) < 4 and not settings["points_on_first_trick"]:
        cards = [c for c in cards if not costs(c)] or cards
    safe = not suited or (trick[0][1] == "S" and ("AS" in trick or "KS" in trick))
    forced = {"never": False, "always": True, "when_safe": safe}[settings["queen_forced"]]
    return ["QS"] if forced and "QS" in cards else cards


def points(settings, taken):
    result = [sum(map(costs, cards)) for cards in taken]
    if 26 in result and settings["moon"] == "others_add":
        result = [0 if value else 26 for value in result]
    elif 26 in result and settings["moon"] == "shooter_subtracts":
        result = [-26 if value else 0 for value in result]
    else:
        result = [result[s] if taken[s] else settings["no_tricks"] for s in range(4)]
    return [result[s] + settings["jack_of_diamonds"] * ("JD" in taken[s]) for s in range(4)]


def check_hand(settings, number, record, on_turn=lambda seat, plays, legal: None):
    """Assert that a recorded hand was legal and rightly scored."""
    dealt = [text.split() for text in record["dealt"]]
    passed = [text.split() for text in record["passed"]]
    assert len({card for hand in dealt for card in hand}) == 52
    step = STEPS[settings["passing"][(number - 1) % len(settings["passing"])]]
    for hand, cards in zip(dealt, passed, strict=True):
        assert len(hand) == 13
        assert len(set(cards)) == (3 if step else 0)
        assert set(cards) <= set(hand) - set(settings["unpassable"])
    hands = [[c for c in dealt[s] if c not in passed[s]] + passed[(s - step) % 4] for s in range(4)]
    seat = next(s for s in range(4) if "2C" in hands[s])
    plays, taken = [], [[], [], [], []]
    for card in record["plays"].split():
        options = legal(settings, hands[seat], plays)
        on_turn(seat, plays, options)
        assert card in options
        hands[seat].remove(card)
        plays.append(card)
        seat = (seat + 1) % 4
        if len(plays) % 4 == 0:
            trick = plays[-4:]
            best = max((c for c in trick if c[1] == trick[0][1]), key=lambda c: RANKS.index(c[0]))
            seat = (seat + trick.index(best)) % 4
            taken[seat] += trick
    assert len(plays) == 52
    assert record["points"] == points(settings, taken)


def check_game(settings, record):
    """Assert that a recorded game was legal, and ended when and as it should."""
    scores, reached = [0] * 4, False
    for number, hand in enumerate(record["hands"], 1):
        check_hand(settings, number, hand)
        scores = [score + value for score, value in zip(scores, hand["points"], strict=True)]
        reached = reached or max(scores) >= settings["end_score"]
        decided = settings["ties"] == "draw" or scores.count(min(scores)) == 1
        over = number == settings["max_hands"] or (reached and decided)
        assert over == (number == len(record["hands"]))
    assert record["scores"] == scores
    fair = [s for s in range(4) if s not in [fault["seat"] for fault in record["faults"]]]
    places = [1 + sum(scores[o] < scores[s] for o in fair) if s in fair else 4 for s in range(4)]
    assert record["places"] == places
    assert record["winners"] == [s for s in fair if places[s] == 1]

import gzip
import json

import pytest
import sqlalchemy as sa

from hearts_ladder import entries
from hearts_ladder.export import records
from hearts_ladder.hosting import moderation, notices, submissions
from hearts_ladder.hosting.match_logs import KEPT_LOGS, read_match_logs
from hearts_ladder.hosting.refusals import ClosedError, NotFoundError, UnavailableError
from hearts_ladder.hosting.settings import change_settings
from hearts_ladder.schema import matches, rating_history, results
from hearts_ladder.standings import read_standings
from hearts_ladder.terms import read_terms
from hearts_referee.errors import InputError
from simulated_hosting import Club

HOUSE = {"random", "greedy", "heuristic"}


def names(job):
    return {program.name for program in job.spec.programs}


def rows(club, query):
    return club.read(lambda connection: connection.execute(query).all())


def version(club, name):
    return next(each for each in club.read(entries.active_versions) if each.name == name)


def test_a_newcomer_starts_at_once_on_a_busy_host_and_the_runner_rests_at_the_target(club):
    club.enter("ann"), club.enter("bo")
    club.tick(4)
    busy = len(club.in_play)
    assert busy >= 2
    newcomer = club.enter("cy")
    club.tick()
    assert len(club.in_play) == busy + 1
    assert (names(club.started[-1]), club.started[-1].match.games) == (HOUSE | {"cy"}, 4)

    club.play_until_rest()
    assert club.status.activity == "resting"
    assert min(bot["games"] for bot in club.standings.values()) >= 48
    assert all(program.sandbox for job in club.started for program in job.spec.programs)
    fresh = club.read(read_standings)
    assert club.read(notices.published_standings, club.now) == fresh.as_json()
    met = club.read(notices.head_to_head, newcomer)
    assert met == {other: fresh.fit.head_to_head(newcomer, other) for other in met}
    assert sum(meetings for _, meetings in met.values()) == 3 * club.standings["cy"]["games"]
    assert len(rows(club, rating_history.select().filter_by(version_id=newcomer))) >= 2


def test_tables_make_way_for_a_newcomer_but_not_for_ever(club):
    def held():
        return [job for _, job, _ in club.in_play if job.spec.hold.exists()]

    club.write(change_settings, target_games=1000)
    club.tick(4)
    assert (len(club.in_play), held()) == (2, [])
    club.enter("ann")
    club.tick()
    assert len(held()) == 1
    assert "ann" not in names(held()[0])
    seconds_held = 0
    for _ in range(72):  # in which its first match never ends
        club.now += 5
        club.tick(1)
        seconds_held += 5 * bool(held())
    assert 180 <= seconds_held <= 60 + 300 / 2


def test_an_account_has_one_seat_and_old_versions_stay_in_the_fit_alone(club):
    first = club.enter("ann")
    club.play_until_rest()
    games, had = club.read(read_standings).games, club.standings["ann"]["games"]
    second = club.enter("ann", "heuristic")
    club.tick()
    assert set(club.standings) == HOUSE | {"heuristic #2"}
    assert (club.read(read_standings).games, club.standings["heuristic #2"]["games"]) == (games, 0)

    club.write(submissions.go_back, club.account("ann"), 1, club.now)
    club.play_until_rest()
    assert club.standings["heuristic #2"]["version_id"] == first
    assert club.standings["heuristic #2"]["games"] == had
    for job in club.started:
        assert job.match.table.count(first) + job.match.table.count(second) <= 1
    club.write(submissions.withdraw, club.account("ann"), club.now)
    club.tick()
    assert set(club.standings) == HOUSE


def test_a_lucky_newcomer_is_listed_below_the_established(club):
    club.write(change_settings, target_games=400)
    club.play_until_rest()
    club.always_faults = set(HOUSE)
    club.enter("ann")
    club.tick()
    club.end_a_match()
    *established, last = club.standings.values()
    assert (last["name"], last["provisional"]) == ("ann", True)
    assert all(last["rating"] > bot["rating"] and not bot["provisional"] for bot in established)


def test_a_bot_that_always_fails_is_paused_and_its_owner_alone_learns_why(club):
    club.always_faults = {"ann"}
    ann = club.enter("ann")
    club.write(change_settings, target_games=200)
    club.play_until_rest()
    assert club.standings["ann"]["paused"]
    assert club.standings["ann"]["games"] < 100
    assert "failed with KeyError.\nits private traceback" in version(club, "ann").paused
    log = club.read(read_match_logs, ann)[0]
    assert (log.faults[0].cause, log.output) == ("error", r"\x1b[2Jthinking\x00")
    assert len(club.read(read_match_logs, version(club, "greedy").id)) == KEPT_LOGS
    assert "private" not in json.dumps(club.standings)

    club.always_faults = set()
    club.write(submissions.go_back, club.account("ann"), 1, club.now)
    club.play_until_rest()
    assert club.standings["ann"]["games"] >= 200


def test_a_bot_that_cannot_start_is_paused_unrated_and_tried_again_by_the_next_run(club):
    club.cannot_start = {"ann"}
    club.enter("ann")
    club.play_until_rest()
    assert (club.standings["ann"]["paused"], club.standings["ann"]["games"]) == (True, 0)
    club.cannot_start = set()
    club.restart()
    club.play_until_rest()
    assert club.standings["ann"]["games"] >= 48


def test_a_table_that_kills_its_workers_blames_nobody_and_blocks_nobody(club):
    club.kills_workers = {"ann"}
    club.enter("ann"), club.enter("bo")
    club.play_until_rest()
    assert (club.standings["ann"]["games"], club.standings["ann"]["faults"]) == (0, 0)
    assert club.standings["bo"]["games"] >= 48
    club.kills_workers = set()
    club.now += 1000
    club.play_until_rest()
    assert club.standings["ann"]["games"] >= 48


def test_a_restart_counts_nothing_twice_and_no_deal_can_be_foretold_or_comes_again(club):
    club.enter("ann")
    club.tick(4)
    club.end_a_match()
    unfinished = [job for _, job, _ in club.in_play]
    club.restart()
    club.play_until_rest()
    assert {state for (state,) in rows(club, sa.select(matches.c.state))} == {"finished"}
    played = sum(job.match.games for job in club.started if job not in unfinished)
    assert (
        club.read(read_standings).games == played == b"".join(records(club.database)).count(b"\n")
    )
    secrets, terms = {job.spec.secret for job in club.started}, club.read(read_terms)
    assert len(secrets) == len(club.started)
    assert secrets.isdisjoint(terms.match_secret(job.match.key) for job in club.started)


def test_without_a_sandbox_uploads_are_refused_and_only_true_samples_play(club):
    club.enter("ann")
    queued = club.upload("bo")
    # Not even a database that calls an upload a sample gets it run.
    club.write(entries.move, version(club, "ann").bot_id, "sample:greedy")
    club.sandbox.problem = "bwrap is not installed."
    club.play_until_rest()
    assert set().union(*map(names, club.started)) == HOUSE
    assert "bwrap" in club.read(submissions.read_submission, club.account("bo"), queued.id).reason
    with pytest.raises(UnavailableError, match="bwrap is not installed"):
        club.upload("bo")


def test_the_ladder_pauses_before_the_disk_is_full(club):
    club.write(change_settings, least_free_bytes=10**18)
    club.play_until_rest()
    assert (club.status.activity, club.started) == ("paused", [])
    with pytest.raises(UnavailableError, match="disk"):
        club.upload("ann")
    club.write(change_settings, least_free_bytes=1)
    club.tick(4)
    assert club.status.activity == "playing"


def test_old_uploads_and_files_go_but_never_the_chosen_one_or_a_result(club):
    club.write(change_settings, uploads_an_hour=100)
    club.enter("ann")
    club.play_until_rest()
    for _ in range(14):
        club.enter("ann")
    ann, kept = club.account("ann"), rows(club, results.select())
    club.write(submissions.go_back, ann, 1, club.now)
    club.now += 100
    club.tick()
    assert club.read(submissions.restorable_versions, ann.id) == {1, *range(6, 16)}
    assert len(list(club.database.files.glob("[0-9a-f]*"))) == len(HOUSE) + 11
    assert rows(club, results.select()) == kept
    with pytest.raises(NotFoundError, match="submit its files again"):
        club.write(submissions.go_back, ann, 2, club.now)


def test_the_host_takes_a_bot_out_even_if_it_was_about_to_pass(club):
    club.enter("ann"), club.enter("bo")
    late = club.upload("ann")
    club.write(moderation.disable, club.account("ann"), club.now)
    club.write(entries.retire, "bo")
    assert club.admit(late, "ann") is None
    club.tick()
    assert set(club.standings) == HOUSE
    club.write(moderation.approve, club.account("ann"), club.now)
    club.tick()
    assert club.standings["ann"]["version"] == 1


def test_voiding_a_match_restores_the_standings_without_it(club):
    club.enter("ann")
    club.tick(4)
    club.end_a_match()
    before = club.read(read_standings).as_json(head_to_head=True)
    club.end_a_match()
    finished = sa.select(matches.c.id).filter_by(state="finished").order_by(matches.c.finished_at)
    last = rows(club, finished.order_by(matches.c.id))[-1].id
    club.write(moderation.void_match, last)
    assert club.read(read_standings).as_json(head_to_head=True) == before
    assert gzip.decompress(rows(club, results.select().filter_by(match_id=last))[0].records)
    for number, message in (last, "void already"), (10**30, "no match"):
        with pytest.raises(InputError, match=message):
            club.write(moderation.void_match, number)
    club.now += 100  # and with no runner, readers still see the change
    assert club.read(notices.published_standings, club.now)["games"] == before["games"]


def test_the_final_is_rated_from_its_own_games_and_then_frozen(new_place, tmp_path):
    club = Club(new_place, tmp_path)
    club.always_faults = {"cy"}
    club.enter("ann"), club.enter("cy")
    club.play_until_rest()
    just_in_time = club.upload("bo")
    club.write(moderation.close, club.now, 100)
    with pytest.raises(ClosedError):
        club.upload("ann")
    with pytest.raises(ClosedError):
        club.write(submissions.withdraw, club.account("ann"), club.now)
    club.admit(just_in_time, "bo")
    main = club.read(read_standings).games

    club.tick(4)
    club.end_a_match()
    (first,) = rows(club, sa.select(matches.c.id).filter_by(stage="final", state="finished"))
    club.write(moderation.void_match, first.id)
    club.now += 100
    club.restart()
    club.play_until_rest()

    final = club.read(notices.read_final)
    assert final.frozen
    assert {bot["name"] for bot in final.standings["bots"]} == HOUSE | {"ann", "bo"}
    assert {bot["games"] for bot in final.standings["bots"]} == {192}
    assert final.standings["games"] == b"".join(records(club.database, "final")).count(b"\n") == 240
    assert club.read(read_standings).games == main
    assert len({job.spec.secret for job in club.started}) == len(club.started)

    club.write(moderation.disable, club.account("ann"), club.now)
    club.play_until_rest()
    assert club.read(notices.read_final) == final
    for change in (moderation.reopen,), (moderation.void_match, first.id + 1):
        with pytest.raises(InputError, match="frozen"):
            club.write(*change)
    club.database.close()


def test_a_final_begun_by_mistake_is_called_off(club):
    club.enter("ann"), club.enter("bo")
    club.play_until_rest()
    club.write(moderation.close, club.now, 48)
    club.tick()
    club.end_a_match()
    club.write(moderation.reopen)
    club.play_until_rest()
    assert club.read(notices.read_final) is None
    assert club.read(read_standings, "final").games == 0
    club.enter("cy")
    club.write(moderation.close, club.now, 48)
    club.play_until_rest()
    assert len(club.read(notices.read_final).standings["bots"]) == 6

import itertools
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearts_ladder.schedule import missing_tables, schonheim_bound


def pairs(tables):
    return {pair for table in tables for pair in itertools.combinations(table, 2)}


def counts(tables):
    return Counter(itertools.chain(*tables))


@pytest.mark.parametrize("bots", range(4, 9))
def test_a_small_field_plays_every_table_and_stays_level_on_the_way(bots):
    tables = missing_tables(range(bots))
    assert sorted(tables) == list(itertools.combinations(range(bots), 4))
    for played in range(len(tables)):
        so_far = [counts(tables[:played])[bot] for bot in range(bots)]
        assert max(so_far) - min(so_far) <= 2


def test_copies_of_the_filler_complete_a_short_table():
    assert missing_tables([9, 2], filler=2) == [(2, 2, 2, 9)]
    assert missing_tables([9, 2], [(2, 2, 2, 9)], filler=2) == []


@given(st.sets(st.integers(1, 99), min_size=4, max_size=14), st.data())
def test_every_pair_meets_whatever_was_seated_before(bots, data):
    table = st.sets(st.sampled_from([*sorted(bots), 100]), min_size=4, max_size=4)
    seated = [tuple(sorted(each)) for each in data.draw(st.lists(table, max_size=6))]
    new = missing_tables(sorted(bots), seated)
    assert all(len(set(table) & bots) == 4 and table not in seated for table in new)
    assert pairs(seated + new) >= pairs([sorted(bots)])
    assert missing_tables(sorted(bots), seated + new) == []


@pytest.mark.parametrize("bots", [31, 34, 100])
def test_a_large_field_is_covered_by_nearly_the_fewest_tables(bots):
    tables = missing_tables(range(bots))
    assert pairs(tables) == pairs([range(bots)])
    assert len(tables) <= 1.15 * schonheim_bound(bots)


def test_a_newcomer_plays_only_its_own_tables():
    new = missing_tables(range(32), missing_tables(range(31)))
    assert len(new) == 11
    assert all(31 in table for table in new)


def test_cycles_change_company_and_even_out():
    tables = []
    for cycle in range(12):
        tables += missing_tables(range(11), cycle=cycle, earlier=counts(tables))
        assert max(counts(tables).values()) - min(counts(tables).values()) <= 2
    assert len(set(tables)) > len(tables) / 2

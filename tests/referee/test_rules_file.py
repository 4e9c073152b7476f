import pytest

from hearts_referee.errors import InputError
from hearts_referee.rules_file import read_rules


def test_a_boolean_spelt_as_in_python_is_shown_the_right_spelling(tmp_path):
    (tmp_path / "rules.toml").write_text("any_club_opens = True")
    with pytest.raises(InputError, match=r"line 1.*key = true \(lower case\)"):
        read_rules(str(tmp_path / "rules.toml"))

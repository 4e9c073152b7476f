"""What `--rules` means."""

from __future__ import annotations

import json
import os
from pathlib import Path

from hearts_referee.errors import InputError
from hearts_referee.text import read_toml
from hearts_sdk.settings import PRESETS, Rules, RulesError


def read_rules(text: str) -> Rules:
    """The rules named by a preset, or held in a TOML file."""
    if text.lower() in PRESETS:
        return PRESETS[text.lower()]
    path = Path(os.path.expanduser(text))
    if not os.path.exists(path):
        raise InputError(f"The rules {text!r} are neither a file nor one of {', '.join(PRESETS)}.")
    try:
        return Rules.from_settings(read_toml(path))
    except RulesError as error:
        raise InputError(f"{path}: {error}.") from None


def describe_rules(rules: Rules) -> str:
    """A preset's name, or the settings that differ from the standard, as a file spells them."""
    for name, preset in PRESETS.items():
        if rules == preset:
            return name
    changes = rules.changed_settings().items()
    return ", ".join(f"{key} = {json.dumps(value)}" for key, value in changes)

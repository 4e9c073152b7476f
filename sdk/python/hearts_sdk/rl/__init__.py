"""Hearts for reinforcement learning and search, compiled by Numba from the SDK's own rules.

vector     VectorEnv, thousands of tables stepped at once
aec        env, one game as a PettingZoo environment
features   encode, the one encoding of a position, for training and for play
network    the network that `champion` plays with
training   the self-play that trained it
tables     a table as a NumPy record, its moves, and tables made from a bot's views
players    simple compiled players
compiling  kernel and inner, with a cache that survives a bot's build
"""

from typing import Any

from hearts_sdk.rl.compiling import keep_compiled_code_in
from hearts_sdk.rl.features import Features, encode
from hearts_sdk.rl.tables import tables_from_views
from hearts_sdk.rl.vector import Step, VectorEnv
from hearts_sdk.settings import STANDARD, Rules

__all__ = [
    "Features",
    "Step",
    "VectorEnv",
    "encode",
    "env",
    "keep_compiled_code_in",
    "tables_from_views",
]


def env(rules: Rules = STANDARD, render_mode: str | None = None) -> Any:
    """One game as a PettingZoo AEC environment: see `hearts_sdk.rl.aec.HeartsEnv`."""
    # Imported late, so that a bot needs no PettingZoo.
    from hearts_sdk.rl import aec

    return aec.env(rules, render_mode)

"""Errors, by who must act. A bot's mistakes in play are not errors but faults: see `outcome`."""

from importlib.util import find_spec


class InputError(Exception):
    """The user gave something that cannot be used. The message says what, and how to mend it."""


class UnusableBotError(InputError):
    """A bot cannot be read, built or started."""


class HostError(Exception):
    """This machine failed. No bot is to blame, and the work may be tried again."""


def require_extra(extra: str, module: str, purpose: str) -> None:
    """Raises, with the line that installs it, unless an optional part is installed."""
    if find_spec(module) is None:
        raise HostError(
            f"{purpose} needs the `{extra}` extra. In a clone of Hearts Arena, run: "
            f"pip install '.[{extra}]'"
        )

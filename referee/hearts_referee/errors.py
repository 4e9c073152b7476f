"""Errors, by who must act. A bot's mistakes in play are not errors but faults: see `outcome`."""


class InputError(Exception):
    """The user gave something that cannot be used. The message says what, and how to mend it."""


class UnusableBotError(InputError):
    """A bot cannot be read, built or started."""


class HostError(Exception):
    """This machine failed. No bot is to blame, and the work may be tried again."""

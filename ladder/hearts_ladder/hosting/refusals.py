"""Why an entrant's request is refused. Each message may be shown to that entrant as it is."""

from dataclasses import dataclass

from hearts_referee.errors import InputError


@dataclass(frozen=True)
class Refusal:
    status: int
    detail: str


class NotAllowedError(InputError):
    """This person may not: a wrong join code, or an account that is waiting or disabled."""


class ClosedError(InputError):
    """Nobody may: joining is off, or the deadline has passed."""


class UnavailableError(InputError):
    """The host cannot take uploads just now: it has no sandbox, or its disk is nearly full."""


class BadNameError(InputError):
    """An account cannot have this name."""


class NameTakenError(BadNameError):
    """Another account has it."""


class NotFoundError(InputError):
    """There is no such account, version or match."""


class TooLargeError(InputError):
    """An upload is over the ladder's limit."""


class TooOftenError(InputError):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds

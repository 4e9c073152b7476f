"""The HTTP status and the words for whatever stops a request. None repeats what was sent."""

from __future__ import annotations

import logging

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from hearts_ladder.hosting import refusals
from hearts_ladder.hosting.refusals import Refusal
from hearts_referee.errors import HostError, InputError

KINDS = InputError, HostError, HTTPException, RequestValidationError, ClientDisconnect
_STATUSES = {
    refusals.NotAllowedError: 403,
    refusals.ClosedError: 403,
    refusals.NotFoundError: 404,
    refusals.NameTakenError: 409,
    refusals.BadNameError: 400,
    refusals.TooLargeError: 413,
    refusals.TooOftenError: 429,
    refusals.UnavailableError: 503,
}


def refusal_for(error: Exception) -> Refusal:
    if isinstance(error, HTTPException):
        missing = error.status_code == 404
        return Refusal(
            error.status_code, "There is nothing at this address." if missing else error.detail
        )
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status = 404 if first["loc"][0] == "path" else 422
        return Refusal(status, f"{' '.join(map(str, first['loc'][:2]))}: {first['msg']}.")
    if isinstance(error, ClientDisconnect):
        return Refusal(400, "The request was cut short.")
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return Refusal(status, str(error))
    if type(error) is InputError:
        return Refusal(400, str(error))
    # The rest may name the host's files.
    logging.getLogger(__name__).error("%s", error)
    return Refusal(503, "The site cannot use the ladder just now. Its host's log says why.")


def headers_for(error: Exception) -> dict[str, str]:
    if isinstance(error, refusals.TooOftenError):
        return {"Retry-After": str(error.retry_after)}
    return dict(error.headers or {}) if isinstance(error, HTTPException) else {}

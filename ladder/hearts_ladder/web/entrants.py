"""What an entrant can do, the same through a form as through the API."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar
from urllib.parse import quote

import sqlalchemy as sa
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from hearts_ladder.hosting import accounts, submissions
from hearts_ladder.hosting.accounts import Account
from hearts_ladder.hosting.refusals import NotAllowedError, TooOftenError
from hearts_ladder.hosting.submissions import Submission
from hearts_ladder.web.guards import FORM_BYTES, allow_body
from hearts_ladder.web.rendering import size
from hearts_ladder.web.visits import (
    address,
    check_form_key,
    is_api,
    site_of,
    spend,
    visiting,
    write,
)

_UPLOADS_AT_ONCE = 3  # for each account; a broken one may hold its place for a minute
_T = TypeVar("_T")


async def join(request: Request, name: str, code: str) -> str:
    """Returns the new account's token."""
    site, sender = site_of(request), address(request)

    def try_joining(connection: sa.Connection, now: float) -> str:
        spend(site.joins, sender, "attempts to join from your address")
        spend(site.wrong_codes, sender, "wrong codes from your address")
        guessed_wrong = False
        try:
            return accounts.join(connection, name, code, now)
        except NotAllowedError:
            guessed_wrong = True
            site.joins.give_back(sender)
            raise
        finally:
            if not guessed_wrong:
                site.wrong_codes.give_back(sender)

    return await write(request, try_joining)


async def change(request: Request, how: Callable[[sa.Connection, Account, float], _T]) -> _T:
    """Withdraws, goes back or replaces the token, for whoever is signed in."""

    def who() -> Account:
        with visiting(request) as visit:
            return visit.entrant

    account = await run_in_threadpool(who)
    if not is_api(request):
        check_form_key(request, (await request.form(max_files=0)).get("form_key"))
    spend(site_of(request).changes, str(account.id), "changes to this account")
    return await write(request, lambda connection, now: how(connection, account, now))


async def go_back(request: Request, number: int) -> None:
    await change(
        request, lambda connection, who, now: submissions.go_back(connection, who, number, now)
    )


def replace_token(connection: sa.Connection, account: Account, now: float) -> str:
    return accounts.replace_token(connection, account)


async def upload(request: Request) -> Submission:
    """Takes the `file` of a multipart form. None of it is read unless its sender may submit."""

    def who() -> tuple[Account, int]:
        with visiting(request) as visit:
            submissions.check_may_submit(visit.connection, visit.entrant, visit.now)
            return visit.entrant, visit.overview.settings.upload_bytes

    account, most = await run_in_threadpool(who)
    uploading = site_of(request).uploading
    if uploading.count(account.id) >= _UPLOADS_AT_ONCE:
        raise TooOftenError("Your other uploads are still on their way. Let them end first.", 10)
    allow_body(request, most + FORM_BYTES, too_large(most))
    uploading.append(account.id)
    try:
        async with request.form(max_files=1, max_fields=4, max_part_size=FORM_BYTES) as form:
            if not is_api(request):
                check_form_key(request, form.get("form_key"))
            file = form.get("file")
            if not isinstance(file, UploadFile) or not file.filename:
                raise HTTPException(400, "Choose a file: the form needs one in the field `file`.")
            name, content = file.filename, file.file
            return await write(
                request,
                lambda connection, now: submissions.submit(
                    connection, account, content.read(), name, now
                ),
            )
    finally:
        uploading.remove(account.id)


def too_large(most: int) -> str:
    return f"The upload is over this ladder's limit of {size(most)}."


def source(request: Request, submission_id: int) -> Response:
    """An upload as it came. It is a download, so that no browser shows it as the site's page."""
    with visiting(request) as visit:
        submission = submissions.read_submission(visit.connection, visit.entrant, submission_id)
        content = submissions.read_upload(visit.connection, submission)
    return download(content, submission.filename, "application/octet-stream")


def download(content: bytes, name: str, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})

"""The pages and forms for joining, signing in and looking after one's own bot."""

from __future__ import annotations

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request
from starlette.concurrency import run_in_threadpool
from starlette.responses import RedirectResponse, Response

from hearts_ladder.hosting import accounts, submissions
from hearts_ladder.web import entrant_report, entrants
from hearts_ladder.web.bot_report import find_version, list_versions
from hearts_ladder.web.guards import refuse_other_sites
from hearts_ladder.web.ladder_pages import Number
from hearts_ladder.web.refusals import KINDS, headers_for, refusal_for
from hearts_ladder.web.visits import Id, check_form_key, remember, visiting, wrong_token

router = APIRouter(include_in_schema=False, dependencies=[Depends(refuse_other_sites)])
Typed = Annotated[str, Form()]
_UPLOADS_FOR_HOST = 50


def _go_to(path: str) -> Response:
    return RedirectResponse(path, 303)


def _form(request: Request, template: str, error: Exception | None, **values: Any) -> Response:
    """A form, or the same again with what went wrong."""
    refusal = refusal_for(error) if error else None
    with visiting(request) as visit:
        response = visit.page(
            template,
            refusal.status if refusal else 200,
            problem=refusal and refusal.detail,
            can_join=visit.overview.settings.joining,
            longest_name=accounts.LONGEST_NAME,
            **values,
        )
    response.headers.update(headers_for(error) if error else {})
    return response


def _show_token(request: Request, heading: str, token: str) -> Response:
    with visiting(request, token) as visit:
        return remember(request, visit.page("token.html", heading=heading, token=token), token)


@router.get("/join")
def join_form(request: Request) -> Response:
    return _form(request, "join.html", None, name="")


@router.post("/join")
async def join(request: Request, name: Typed = "", code: Typed = "") -> Response:
    try:
        token = await entrants.join(request, name, code)
    except KINDS as error:
        kept = name if len(name) <= accounts.LONGEST_NAME else ""
        return await run_in_threadpool(_form, request, "join.html", error, name=kept)
    return await run_in_threadpool(_show_token, request, "You have joined", token)


@router.get("/signin")
def sign_in_form(request: Request) -> Response:
    return _form(request, "signin.html", None)


@router.post("/signin")
def sign_in(request: Request, token: Typed = "") -> Response:
    try:
        with visiting(request, token.strip()) as visit:
            if not visit.account:
                raise wrong_token(request)
    except KINDS as error:
        return _form(request, "signin.html", error)
    return remember(request, _go_to("/account"), token.strip())


@router.post("/signout")
async def sign_out(request: Request, form_key: Typed = "") -> Response:
    check_form_key(request, form_key)
    return remember(request, _go_to("/"), "")


@router.get("/account")
def account_page(request: Request) -> Response:
    with visiting(request) as visit:
        entry, most = entrant_report.read_entry(visit), visit.overview.settings.upload_bytes
        latest, names = [], {}
        if visit.entrant.may_read(None):
            names = {each.id: each.name for each in accounts.read_accounts(visit.connection)}
            latest = submissions.read_submissions(visit.connection, limit=_UPLOADS_FOR_HOST)
        return visit.page(
            "account.html",
            entry=entry,
            bot=find_version(visit.overview, entry.bot) if entry.bot else None,
            versions=list_versions(visit, entry.bot) if entry.bot else [],
            uploads=entrant_report.own_uploads(visit),
            everyones=[*map(entrant_report.describe_upload, latest)],
            owners={upload.id: names[upload.account_id] for upload in latest},
            too_large=entrants.too_large(most),
        )


@router.post("/account/withdraw")
async def withdraw(request: Request) -> Response:
    await entrants.change(request, submissions.withdraw)
    return _go_to("/account")


@router.post("/account/versions/{version}")
async def go_back(request: Request, version: Id) -> Response:
    await entrants.go_back(request, version)
    return _go_to("/account")


@router.post("/account/token")
async def replace_token(request: Request) -> Response:
    token = await entrants.change(request, entrants.replace_token)
    return await run_in_threadpool(_show_token, request, "Your old token no longer works", token)


@router.post("/submissions")
async def upload(request: Request) -> Response:
    return _go_to(f"/submissions/{(await entrants.upload(request)).id}")


@router.get("/submissions/{submission}")
def submission_page(request: Request, submission: Id) -> Response:
    with visiting(request) as visit:
        return visit.page("submission.html", upload=entrant_report.read_progress(visit, submission))


@router.get("/submissions/{submission}/source")
def source(request: Request, submission: Id) -> Response:
    return entrants.source(request, submission)


@router.get("/bots/{bot}/logs")
def logs_page(request: Request, bot: Id, version: Number = None) -> Response:
    with visiting(request) as visit:
        logs = entrant_report.read_logs(visit, bot, version)
        return visit.page("logs.html", bot=find_version(visit.overview, bot, version), logs=logs)

"""Puts the site together."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus

import anyio.to_thread
from fastapi import FastAPI, Request
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response

from hearts_ladder.database import Database
from hearts_ladder.web import api, entrant_pages, ladder_pages
from hearts_ladder.web.guards import Guard
from hearts_ladder.web.refusals import KINDS, headers_for, refusal_for
from hearts_ladder.web.rendering import STATIC, compile_templates
from hearts_ladder.web.visits import API, Site, is_api, visiting

# More would only queue for the interpreter, and outgrow the database's pool of connections.
_READING_THREADS = 3


def build_app(database: Database, clock: Callable[[], float] = time.time) -> FastAPI:
    site = Site(database, clock)
    compile_templates()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        anyio.to_thread.current_default_thread_limiter().total_tokens = _READING_THREADS
        yield

    app = FastAPI(
        title="Hearts Arena",
        version="1",
        description=api.DESCRIPTION,
        openapi_tags=api.TAGS,
        openapi_url=f"{API}/openapi.json",
        docs_url=None,  # the stock pages load their scripts from a CDN; ours is /api
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
    )
    app.state.site = site
    app.add_middleware(Guard)
    for kind in KINDS:
        app.add_exception_handler(kind, _refuse)
    app.add_api_route("/static/{name}", _static, include_in_schema=False)
    app.add_api_route("/healthz", _health, include_in_schema=False)
    for router in ladder_pages.router, api.public, api.private, entrant_pages.router:
        app.include_router(router)

    @app.get("/openapi.json", include_in_schema=False)
    def schema_where_tools_look() -> Response:
        return JSONResponse(app.openapi())

    return app


async def _static(name: str) -> Response:
    if name not in STATIC:
        raise HTTPException(404)
    content, media_type = STATIC[name]
    return Response(content, 200, {"Cache-Control": "max-age=31536000, immutable"}, media_type)


def _health(request: Request) -> Response:
    """200 while the site can read the ladder, so that a stopped runner does not take it down."""
    with visiting(request) as visit:
        overview = visit.overview
    problems = {"holdup": overview.holdup, "upload_problem": overview.status.upload_problem}
    return JSONResponse({"status": "ok", "runner": overview.activity, **problems})


def _refuse(request: Request, error: Exception) -> Response:
    refusal, headers = refusal_for(error), headers_for(error)
    if is_api(request) or request.scope["path"] == "/healthz":
        return JSONResponse(vars(refusal), refusal.status, headers)
    if refusal.status == 401:
        return RedirectResponse("/signin", 303)
    headings = {413: "Too large", 429: "Too often", 503: "Not just now"}
    heading = headings.get(refusal.status, HTTPStatus(refusal.status).phrase.capitalize())
    try:
        with visiting(request) as visit:
            page = visit.page("error.html", refusal.status, heading=heading, message=refusal.detail)
    except KINDS:
        return PlainTextResponse(refusal.detail, refusal.status, headers)
    page.headers.update(headers)
    return page

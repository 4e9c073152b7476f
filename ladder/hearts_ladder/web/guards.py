"""What holds for every request: safe headers, small bodies, and no forms from other sites."""

from __future__ import annotations

import asyncio
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

NO_FRAMES = "frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        f"connect-src 'self'; form-action 'self'; base-uri 'none'; {NO_FRAMES}"
    ),
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, browsers would also blank the Origin of the site's own forms.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
FORM_BYTES = 16 << 10
_STALL_SECONDS = 60


class Guard:
    """Adds the headers, answers HEAD as GET, and cuts a body short once it passes its limit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # A copy, so that the server still knows to leave out the body.
        scope = {**scope, "method": "GET" if scope["method"] == "HEAD" else scope["method"]}
        scope["body_limit"] = FORM_BYTES, f"A form may hold at most {FORM_BYTES >> 10} KiB."
        received = 0

        async def counted() -> Message:
            nonlocal received
            most, refusal = scope["body_limit"]
            declared = Request(scope).headers.get("content-length", "")
            if declared.isdecimal() and int(declared) > most:
                raise HTTPException(413, refusal)
            try:
                async with asyncio.timeout(_STALL_SECONDS):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "The upload stalled. Please try again.") from None
            received += len(message.get("body", b""))
            if received > most:
                raise HTTPException(413, refusal)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, counted if scope["method"] == "POST" else receive, with_headers)


def allow_body(request: Request, most: int, refusal: str) -> None:
    """Raises this request's limit. Call it once the sender is known, before reading."""
    request.scope["body_limit"] = most, refusal


async def refuse_other_sites(request: Request) -> None:
    """Browsers say where a form came from, and a page cannot make them lie."""
    if request.method != "POST":
        return
    # Sec-Fetch-Site is sent only over HTTPS and to loopback. It survives a proxy that changes Host.
    if site := request.headers.get("sec-fetch-site"):
        ours = site in ("same-origin", "none")
    elif origin := request.headers.get("origin"):
        ours = _host(origin) == request.headers.get("host")
    else:
        ours = True
    if not ours:
        raise HTTPException(403, "That form came from another site, so nothing was done.")


def _host(origin: str) -> str:
    try:
        return urlsplit(origin).netloc
    except ValueError:
        return ""

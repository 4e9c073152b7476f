"""A ladder on another machine, reached through its API with an entrant's token."""

from __future__ import annotations

import re
from typing import Any, TypeVar

import httpx
import msgspec

from hearts_ladder.addresses import is_loopback
from hearts_ladder.hosting.refusals import Refusal
from hearts_referee.errors import HostError, InputError
from hearts_referee.text import one_line

TOKEN_VARIABLE = "HEARTS_TOKEN"
_MOST_ANSWER_BYTES = 16 << 20
_TIMEOUT = httpx.Timeout(90, connect=10)  # an upload waits its turn among a whole class's
_T = TypeVar("_T")


def error_for(refusal: Refusal) -> InputError | HostError:
    if refusal.status == 401:
        return InputError(f"{refusal.detail} Check {TOKEN_VARIABLE}.")
    return (HostError if refusal.status >= 500 else InputError)(refusal.detail)


class RemoteLadder:
    """Sends the token to this one address alone, and never in the clear across a network."""

    def __init__(self, address: str, token: str) -> None:
        self._token = token = _clean_token(token)
        if token in address:
            raise InputError(
                f"--to takes the ladder's address. The token goes in {TOKEN_VARIABLE}."
            )
        url = _site_url(address)
        self.address = str(url)
        self._client = httpx.Client(
            base_url=url.join("/api/v1/"),
            timeout=_TIMEOUT,
            follow_redirects=False,
            # A proxy named in the environment would be handed a plain request, token and all.
            trust_env=url.scheme == "https",
        )

    def close(self) -> None:
        self._client.close()

    def ask(
        self, method: str, path: str, shape: type[_T], signed: bool = True, **options: Any
    ) -> _T:
        headers = {"Authorization": f"Bearer {self._token}"} if signed else {}
        body = bytearray()
        try:
            with self._client.stream(method, path, headers=headers, **options) as answer:
                for chunk in answer.iter_bytes():
                    body += chunk
                    if len(body) > _MOST_ANSWER_BYTES:
                        break
        except httpx.HTTPError as error:
            why = one_line(str(error)).rstrip(".") or "it did not answer in time"
            raise HostError(f"Cannot reach {self.address}: {why}.") from None
        try:
            if answer.is_success:
                return msgspec.json.decode(body, type=shape)
            raise error_for(msgspec.json.decode(body, type=Refusal))
        except (ValueError, RecursionError):
            raise self._not_a_ladder(answer) from None

    def _not_a_ladder(self, answer: httpx.Response) -> InputError | HostError:
        status = f"{answer.status_code} {httpx.codes.get_reason_phrase(answer.status_code)}"
        if answer.has_redirect_location:
            target = one_line(answer.headers["location"]).partition("/api/v1")[0]
            return InputError(
                f"{self.address} redirects to {target or '/'}, and your token is never sent along "
                "a redirect. If that is the ladder, give its address to --to."
            )
        if answer.status_code == 413:
            return HostError(f"The proxy at {self.address} refuses an upload this large.")
        if answer.is_server_error:
            return HostError(f"{self.address} is not working: it answered {status}.")
        return InputError(f"{self.address} is not a Hearts Arena ladder: it answered {status}.")


def _clean_token(typed: str) -> str:
    token = typed.strip().strip("\"'")  # Windows keeps the quotes of `set NAME="..."`
    if not token:
        raise InputError(
            f"{TOKEN_VARIABLE} is not set. Put in it the token that you got when you joined the "
            f"ladder or were invited: export {TOKEN_VARIABLE}=hearts_..."
        )
    if not re.fullmatch(r"[!-~]{8,200}", token):
        raise InputError(f"{TOKEN_VARIABLE} does not hold a token. Copy it again, whole and alone.")
    return token


def _site_url(typed: str) -> httpx.URL:
    """Any page of the site will do, with or without its scheme."""
    text = typed.strip()
    try:
        url = httpx.URL(text if "://" in text else f"https://{text}")
        usable = url.scheme in ("http", "https") and bool(re.fullmatch(r"[\w.:-]+", url.host))
        usable = usable and not url.userinfo and 0 <= (url.port or 0) < 1 << 16
        url.host.encode("idna")
    except (httpx.InvalidURL, UnicodeError):
        usable = False
    if not usable:
        # The text is not repeated, as it may hold a password.
        raise InputError("--to takes a ladder's address, such as https://hearts.example.org.")
    here = is_loopback(url.host)
    scheme = "http" if here and "://" not in text else url.scheme
    if scheme == "http" and not here:
        raise InputError(
            f"Plain HTTP to {url.host} would show your token to anyone on the network. Use the "
            "ladder's https:// address, or an SSH tunnel to localhost."
        )
    return httpx.URL(scheme=scheme, host=url.host, port=url.port)

"""Who may enter. A token is shown once, and only its hash is kept."""

from __future__ import annotations

import hashlib
import hmac
import re
import secrets
import unicodedata
from dataclasses import dataclass
from enum import StrEnum

import sqlalchemy as sa

from hearts_ladder.database import next_id
from hearts_ladder.hosting.refusals import (
    BadNameError,
    ClosedError,
    NameTakenError,
    NotAllowedError,
    NotFoundError,
)
from hearts_ladder.hosting.settings import change_settings, read_settings
from hearts_ladder.schema import accounts
from hearts_referee.text import one_line

LONGEST_NAME = 40
MOST_WAITING = 500  # so that a leaked join code cannot fill the database
_TOKEN_PREFIX = "hearts_"  # so that no token starts with a dash, and scanners can find a leak
_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that look alike on a whiteboard


class AccountState(StrEnum):
    WAITING = "waiting"  # for the host's approval
    ACTIVE = "active"
    DISABLED = "disabled"


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    state: AccountState
    is_host: bool
    """If so it may read everyone's source and logs."""
    has_token: bool
    chosen_number: int | None
    """The version that its owner wants to play. The standings follow within a second."""
    chosen_at: float | None
    created_at: float

    def may_read(self, owner_id: int | None) -> bool:
        """Whether it may see the source and logs of that account, or with None of a house bot."""
        return self.id == owner_id or (self.is_host and self.state == AccountState.ACTIVE)


def read_accounts(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Account]:
    rows = connection.execute(sa.select(accounts).where(*conditions).order_by(accounts.c.id))
    return [
        Account(
            row.id,
            row.name,
            AccountState(row.state),
            row.is_host,
            row.token_hash is not None,
            row.chosen_number,
            row.chosen_at,
            row.created_at,
        )
        for row in rows
    ]


def find_account(connection: sa.Connection, name: str) -> Account:
    for account in read_accounts(connection, accounts.c.folded_name == _folded(name)):
        return account
    raise NotFoundError(
        f"There is no account named {one_line(name)!r}. `hearts ladder accounts` lists them."
    )


def authenticate(connection: sa.Connection, token: str) -> Account | None:
    """The token's account, in whatever state. None if the token is unknown or revoked."""
    found = read_accounts(connection, accounts.c.token_hash == _hashed(token.strip()))
    return found[0] if found else None


def invite(connection: sa.Connection, name: str, now: float, *, is_host: bool = False) -> str:
    """Makes an account that may submit at once, and returns its token."""
    return _add(connection, name, AccountState.ACTIVE, is_host, now)


def join(connection: sa.Connection, name: str, code: str, now: float) -> str:
    """Makes an account that waits for the host's approval, and returns its token."""
    wanted = read_settings(connection).join_code_hash
    if wanted is None:
        raise ClosedError("This ladder has no join code. Ask its host for an invitation.")
    if not hmac.compare_digest(_hashed_code(code), wanted):
        raise NotAllowedError("That is not this ladder's join code.")
    waiting = sa.select(sa.func.count()).where(accounts.c.state == AccountState.WAITING)
    if connection.execute(waiting).scalar_one() >= MOST_WAITING:
        raise ClosedError("Too many people are waiting for the host's approval. Try again later.")
    return _add(connection, name, AccountState.WAITING, False, now)


def new_join_code(connection: sa.Connection) -> str:
    """Turns joining on. Any earlier code stops working."""
    code = "-".join("".join(secrets.choice(_CODE_LETTERS) for _ in range(4)) for _ in range(3))
    change_settings(connection, join_code_hash=_hashed_code(code))
    return code


def replace_token(connection: sa.Connection, account: Account) -> str:
    """The old token stops working, in browsers too."""
    token = _TOKEN_PREFIX + secrets.token_hex(20)
    _change(connection, account, token_hash=_hashed(token))
    return token


def revoke_token(connection: sa.Connection, account: Account) -> None:
    _change(connection, account, token_hash=None)


def set_state(connection: sa.Connection, account: Account, state: AccountState) -> None:
    _change(connection, account, state=state)


def choose(connection: sa.Connection, account: Account, number: int | None, now: float) -> None:
    _change(connection, account, chosen_number=number, chosen_at=now)


def _add(
    connection: sa.Connection, typed: str, state: AccountState, is_host: bool, now: float
) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not (len(name) <= LONGEST_NAME and name.isprintable() and any(map(str.isalnum, name))):
        raise BadNameError(
            f"A name is 1 to {LONGEST_NAME} printable characters, with a letter or digit."
        )
    if read_accounts(connection, accounts.c.folded_name == _folded(name)):
        raise NameTakenError(f"There is already an account named {name}.")
    row = {"name": name, "folded_name": _folded(name), "state": state, "is_host": is_host}
    connection.execute(
        sa.insert(accounts).values(id=next_id(connection, accounts), created_at=now, **row)
    )
    return replace_token(connection, find_account(connection, name))


def _change(connection: sa.Connection, account: Account, **values: object) -> None:
    connection.execute(sa.update(accounts).filter_by(id=account.id).values(**values))


def _folded(name: str) -> str:
    """The same for names that differ only in case, spacing or the form of their characters."""
    return unicodedata.normalize("NFKC", one_line(name)).casefold()


def _hashed(secret: str) -> str:
    # Both tokens and codes are random and long, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="backslashreplace")).hexdigest()


def _hashed_code(code: str) -> str:
    return _hashed(re.sub(r"[\W_]", "", code).lower())

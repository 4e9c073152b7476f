"""Why a bot cannot enter, in the one line that a table or a page has room for."""

import re

from hearts_referee.text import one_line

# A traceback's line in the bot's own folder, in or out of the sandbox.
_OWN_LINE = re.compile(r'File "[^"]*/bot/([^"]+)", line (\d+)')


def in_brief(message: str, output: str = "") -> str:
    """The first line, the last (as output ends with the error), and where in the bot's files."""
    first, *rest = message.strip().splitlines()
    where = [f"({file}, line {line})" for file, line in _OWN_LINE.findall(message + output)]
    return one_line(" ".join([first, *rest[-1:], *where[-1:]]), 500)

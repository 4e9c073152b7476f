"""The stdio bridge's end of a program's standard input and output.

Answers carry no labels, so the bridge must know when the program has printed all that it will for
the views sent so far. It finds out by sending the `{` that opens the next view: a program reads
that only once it has finished with the lines before, and to the program it is just a slow line.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import select
import subprocess
import sys
import termios
from collections.abc import Callable, Mapping
from math import inf
from time import monotonic

from hearts_sdk.protocol import MOST_REPLY_BYTES

_QUIET_SECONDS = 0.2
# No event says that a pipe has been emptied, so that is polled, soon at first.
_FIRST_PAUSE, _LONGEST_PAUSE = 5e-5, 0.01
_SILENT = (
    "The program has read a view and gone back to reading, but no answer has come. Print one line "
    "for each view, end it with a newline, and flush standard output after each: into a pipe, most "
    "languages buffer it."
)


class BrokenProgramError(Exception):
    """The program can answer no more. The bridge ends with `code`, which the referee explains."""

    def __init__(self, message: str, code: int = 1) -> None:
        super().__init__(message)
        self.code = code


class Pipes:
    """A running program. What it prints on standard error goes straight to the bot's log."""

    def __init__(self, command: str, variables: Mapping[str, str]) -> None:
        # The reading end stays open here, because macOS tells what is unread only at that end.
        self._their_input, self._input = os.pipe()
        self._output, their_output = os.pipe()
        self._process = subprocess.Popen(
            ["sh", "-c", command],
            stdin=self._their_input,
            stdout=their_output,
            env={**os.environ, **variables},
        )
        os.close(their_output)
        os.set_blocking(self._input, False)
        os.set_blocking(self._output, False)
        self._brace_sent = self._warned = False

    def exchange(
        self, views: str, is_enough: Callable[[bytearray], bool], patience: float = inf
    ) -> bytearray:
        """Send lines, and return what is printed until that is enough and the program is idle.

        Writing and reading are interleaved, or a large batch would fill both pipes and stop.
        `patience` is how long the program may sit idle without having printed enough.
        """
        unsent = memoryview(views.encode())[self._brace_sent :]
        self._brace_sent = False
        output, enough = bytearray(), False
        pause, last_sign = _FIRST_PAUSE, monotonic()
        while True:
            if unsent:
                with contextlib.suppress(BlockingIOError):
                    unsent = unsent[os.write(self._input, unsent) :]
            # Looked at before the output is, so that all that was printed before then is read.
            all_read = not unsent and not self._has_unread_input()
            if news := self.read():
                output += news
                if len(output) > MOST_REPLY_BYTES:
                    raise BrokenProgramError(
                        f"The program printed over {MOST_REPLY_BYTES >> 20} MiB for one call. "
                        "Standard output is for answers alone: print the rest to standard error."
                    )
                enough = is_enough(output)
            if news or not all_read:
                last_sign = monotonic()
            quiet = monotonic() - last_sign
            if all_read and self._brace_sent:
                if enough:
                    return output
                self._mind_silence(quiet, patience)
            elif all_read and (enough or quiet >= _QUIET_SECONDS):
                os.write(self._input, b"{")
                self._brace_sent, pause = True, _FIRST_PAUSE
            writing = [self._input] if unsent else []
            ready = select.select([self._output], writing, [], pause if enough else _QUIET_SECONDS)
            if enough:
                pause = min(pause * 2, _LONGEST_PAUSE)
            # Its output may not have ended with it, if a child of its own holds that too.
            if not any(ready) and self._process.poll() is not None:
                raise self._death()

    def read(self) -> bytes:
        """What has been printed and not yet read."""
        try:
            if data := os.read(self._output, 1 << 16):
                return data
        except BlockingIOError:
            return b""
        raise self._death()

    def close(self, last_view: str) -> None:
        """Finish the line that was begun, end the input, and let the program save its work."""
        with contextlib.suppress(BlockingIOError):
            os.write(self._input, last_view.encode()[self._brace_sent :])
        os.close(self._input)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(0.5)
        self._process.kill()
        self._process.wait()
        os.close(self._their_input)
        os.close(self._output)

    def _has_unread_input(self) -> bool:
        return any(fcntl.ioctl(self._their_input, termios.FIONREAD, bytes(4)))

    def _mind_silence(self, seconds: float, patience: float) -> None:
        if seconds > patience:
            raise BrokenProgramError(f"{_SILENT} If it was still loading, load before reading.")
        # Only a warning, since a program that reads ahead, as Node does, may still be thinking.
        if patience == inf and seconds > 2 * _QUIET_SECONDS and not self._warned:
            self._warned = True
            print(f"{_SILENT} Ignore this if it reads ahead while it thinks.", file=sys.stderr)

    def _death(self) -> BrokenProgramError:
        try:
            code = self._process.wait(1.0)
        except subprocess.TimeoutExpired:
            return BrokenProgramError("The program closed its standard output.")
        return BrokenProgramError(
            "The program ended early. It must answer line after line until its input closes.",
            code if code >= 0 else 128 - code,  # as a shell reports a signal
        )

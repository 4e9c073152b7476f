"""Whether the sandbox works, and what bots can use in it. Found out in a worker, as it is slow."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import asdict, dataclass, field
from typing import Any

from hearts_referee.sandbox import installed, require_sandbox

# Before asking again, since the host may mend the sandbox or add a package at any time.
_AGAIN_SECONDS = 60.0
_INVENTORY_SECONDS = 600.0


@dataclass
class SandboxWatch:
    executor: Executor
    tell: Callable[[str], object]
    is_known: bool = False
    problem: str | None = None
    runtimes: dict[str, dict[str, str]] = field(default_factory=dict)
    _asking: Future[Any] | None = field(default=None, init=False)
    _next_ask: float = field(default=0.0, init=False)

    def look(self, now: float) -> None:
        works = self.is_known and not self.problem
        if self._asking is None:
            if now >= self._next_ask:
                self._asking = self.executor.submit(installed if works else require_sandbox)
            return
        if not self._asking.done():
            return
        asked, self._asking = self._asking, None
        error = asked.exception()
        if works:
            self.runtimes = self.runtimes if error else asdict(asked.result())
            self._next_ask = now + _INVENTORY_SECONDS
            return
        problem = (str(error) or repr(error)) if error else None
        if problem and problem != self.problem:
            self.tell(f"Uploads are refused, and only the sample bots play. {problem}")
        self.is_known, self.problem = True, problem
        self._next_ask = now + _AGAIN_SECONDS * bool(problem)

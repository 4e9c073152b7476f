"""Compiles with Numba, into a cache that can be moved and made read-only.

Numba's own cache is tied to the path of each source file, is not read unless it can be written,
and goes stale unnoticed when a function in another file changes. None of that suits a bot, which
is built in one folder and run from a read-only copy.
"""

from __future__ import annotations

import hashlib
import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

from hearts_sdk import rules, sampling

try:
    # By name, since Numba's releases differ in how much of it is typed.
    numba: Any = import_module("numba")
    caching: Any = import_module("numba.core.caching")
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "Compiled Hearts needs Numba. In a clone of Hearts Arena, run: pip install '.[bots]'",
        name=error.name,
    ) from None

_Function = TypeVar("_Function", bound=Callable[..., Any])

_HERE = Path(__file__).parent
_folder = Path(os.environ.get("NUMBA_CACHE_DIR") or _HERE / "__pycache__")
_kernels: list[Any] = []


def inner(function: _Function) -> _Function:
    """Let compiled code call a function. It may use arrays but not make them.

    That spares it reference counting, which would cost more than a move does.
    """
    numba.extending.register_jitable(_nrt=False, error_model="numpy")(function)
    return function


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, on its first call, unless the cache has it."""
    compiled: Any = numba.njit(error_model="numpy")(function)
    compiled._cache = _Cache(function)
    _kernels.append(compiled)
    return cast(_Function, compiled)


def keep_compiled_code_in(folder: Path) -> None:
    """Use this folder as the cache. A bot names one of its own, and fills it in its `build`."""
    global _folder
    _folder = folder
    for compiled in _kernels:
        compiled._cache = _Cache(compiled.py_func)


@cache
def _fingerprint(folder: Path) -> bytes:
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(b"\0".join(sources)).digest()


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Any, source: str) -> None:
        self._py_file, self._line = source, function.__code__.co_firstlineno

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> _Locator:
        return cls(py_func, py_file)

    def get_cache_path(self) -> str:
        return str(_folder)

    def get_source_stamp(self) -> bytes:
        """Changes with any source that the function might have inlined."""
        return b"".join(map(_fingerprint, (_HERE.parent, _HERE, Path(self._py_file).parent)))

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = [_Locator]  # noqa: RUF012


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Storage

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # where it cannot be kept, the code still runs
            super().save_overload(sig, data)


for _module in rules, sampling:
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            inner(_function)

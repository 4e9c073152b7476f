"""One gRPC channel to a bot: its greeting, then decisions as calls or along a stream."""

from __future__ import annotations

import os
from math import inf
from queue import SimpleQueue
from time import monotonic
from typing import Any

# Before gRPC loads: it would print a notice each time that a bot hangs up.
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")

import grpc
from grpc import StatusCode

from hearts_sdk import protocol

_OPTIONS = [
    *protocol.LOCAL_OPTIONS,
    ("grpc.default_authority", "localhost"),  # Rust servers reject the default on Unix sockets
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),  # a silent second try would ask a decision twice
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 100),
    ("grpc.max_receive_message_length", protocol.MOST_REPLY_BYTES),
]


class LineError(Exception):
    """gRPC brought no reply."""

    def __init__(self, code: StatusCode, details: str | None = None) -> None:
        self.details = details or ""
        self.name = code.name
        self.cut_off = code == StatusCode.UNAVAILABLE
        self.too_slow = code == StatusCode.DEADLINE_EXCEEDED


class Line:
    """Takes and gives encoded messages. One thread calls, and another may `tick` and `close`."""

    def __init__(self, address: str) -> None:
        self._channel = grpc.insecure_channel(address, _OPTIONS)
        self._calls: dict[str, grpc.UnaryUnaryMultiCallable[bytes, bytes]] = {
            name: self._channel.unary_unary(f"/{protocol.SERVICE}/{name}")
            for name in ("Start", "Decide")
        }
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._replies: Any = None
        self._due, self._gave_up = inf, False

    def call(self, method: str, request: bytes, seconds: float | None) -> bytes:
        try:
            return self._calls[method](request, seconds)
        except grpc.RpcError as error:
            raise LineError(error.code(), error.details()) from None

    def stream(self, request: bytes, seconds: float | None) -> bytes:
        """As a call of Decide, at half the cost. Its deadline holds only if `tick` is called."""
        if self._replies is None:
            self._requests, self._gave_up = SimpleQueue(), False
            method: grpc.StreamStreamMultiCallable[bytes, bytes] = self._channel.stream_stream(
                f"/{protocol.STREAM_SERVICE}/Decide"
            )
            self._replies = method(iter(self._requests.get, None))
        self._due = inf if seconds is None else monotonic() + seconds
        self._requests.put(request)
        try:
            reply: bytes = next(self._replies)
            return reply
        except grpc.RpcError as error:
            code = StatusCode.DEADLINE_EXCEEDED if self._gave_up else error.code()
            failure = LineError(code, error.details())
        except StopIteration:
            failure = LineError(StatusCode.UNKNOWN, "it ended the stream without answering")
        finally:
            self._due = inf
        self.end_stream()
        raise failure

    def end_stream(self) -> None:
        """The next request opens another, so that it gets no reply that is still on its way."""
        replies, self._replies = self._replies, None
        if replies is not None:
            replies.cancel()
            self._requests.put(None)

    def tick(self) -> None:
        """Give up on a streamed request that is overdue."""
        if (replies := self._replies) is not None and monotonic() > self._due:
            self._gave_up = True
            replies.cancel()

    def close(self) -> None:
        """This also ends a call that a thread is blocked in."""
        self._channel.close()
        self._requests.put(None)

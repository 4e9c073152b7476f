"""Serves a bot over gRPC."""

from __future__ import annotations

import contextlib
import gc
import os
import stat
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from hearts_sdk import protocol
from hearts_sdk.answers import Answerer, answerer_for
from hearts_sdk.bot import BatchBot, Bot
from hearts_sdk.protocol import messages

_BY_HAND_ADDRESS = "127.0.0.1:50051"
_OPTIONS = [
    *protocol.LOCAL_OPTIONS,
    ("grpc.max_receive_message_length", -1),
    ("grpc.so_reuseport", 0),  # or two bots started by hand would silently share one port
    ("grpc.minimal_stack", 1),
]


def serve(bot: type[Bot] | type[BatchBot], address: str | None = None) -> None:
    """Answer the referee's calls until it goes away.

    Started by hand, the bot listens on `address`, which `hearts match` takes as a bot's name.
    """
    if keyboard := os.environ.get(protocol.KEYBOARD_VARIABLE):
        sys.stdin = os.fdopen(int(keyboard))
    listen(answerer_for(bot), address)


def listen(answerer: Answerer, address: str | None = None) -> None:
    # Or gRPC would try to carry on in a child that the bot forks, which often crashes the child.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    # Imported here so that the rules and views can be used without paying for it.
    import grpc

    given = os.environ.get(protocol.ADDRESS_VARIABLE)
    address = given or address or _BY_HAND_ADDRESS
    from_referee = bool(given) and stat.S_ISFIFO(os.fstat(0).st_mode)

    def start(request: bytes, _: object) -> bytes:
        reply = answerer.start(messages.StartRequest.FromString(request))
        # A stream holds the only thread, and a bot started by hand may have several callers.
        reply.streams = from_referee
        return reply.SerializeToString()

    def decide(request: bytes, _: object = None) -> bytes:
        return answerer.decide(messages.DecideRequest.FromString(request)).SerializeToString()

    single = grpc.unary_unary_rpc_method_handler
    streamed: Any = grpc.stream_stream_rpc_method_handler(lambda requests, _: map(decide, requests))
    services: dict[str, Any] = {
        protocol.SERVICE: {"Start": single(start), "Decide": single(decide)},
        protocol.STREAM_SERVICE: {"Decide": streamed},
    }
    server = grpc.server(
        ThreadPoolExecutor(max_workers=1),
        [grpc.method_handlers_generic_handler(*service) for service in services.items()],
        options=_OPTIONS,
    )
    try:
        server.add_insecure_port(address)
    except RuntimeError:
        sys.exit(f"Cannot listen on {address}. Is another bot already there?")
    gc.freeze()  # all that is loaded so far stays, so neither calls nor the exit need search it
    server.start()
    with contextlib.suppress(KeyboardInterrupt):
        if from_referee:
            while os.read(0, 4096):
                pass
            # The referee is gone, and a decision that hangs must not hold up the exit.
            last_resort = threading.Timer(1.0, os._exit, [0])
            last_resort.daemon = True
            last_resort.start()
        else:
            print(f"Listening. Play with: hearts match {address}", file=sys.stderr)
            server.wait_for_termination()
    server.stop(None)

"""Where the ballots are served: on this computer alone, unless the user names an address in her room's network."""

import ipaddress
import os
import socket
import threading
from contextlib import suppress

import ifaddr
import uvicorn

from palate.ballots.server import Ballots
from palate.ballots.store import Store
from palate.errors import InputError

LOOPBACK, USUAL_PORT, MOST_CONNECTIONS = "127.0.0.1", 8600, 2000
UNENCRYPTED = (
    "The ballots are open to this network, and the traffic is not encrypted: others on it could read the answers. "
    "Use a network that you trust."
)


def room_addresses() -> list[str]:
    """This computer's own, in the networks that it is on. Private ones come first."""
    own = [
        ipaddress.ip_address(each.ip)
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        if isinstance(each.ip, str)
    ]
    usable = [each for each in own if not (each.is_loopback or each.is_link_local)]
    return [str(each) for each in sorted(usable, key=lambda each: not each.is_private)]


def listen(host: str, port: int | None, last_port: int | None) -> socket.socket:
    """With no `port`, the test's last one is tried first, so that phones and printed codes still find it."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for each in [last_port or USUAL_PORT, 0] if port is None else [port]:
        try:
            listener = socket.create_server((host, each), family=family, backlog=MOST_CONNECTIONS)
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
        except (OSError, OverflowError) as error:
            why = error
    raise InputError(f"The ballots cannot be served there: {why}. Choose another address or port.")


def is_private(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def address(listener: socket.socket, key: str) -> str:
    """What tasters scan or type."""
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = next(iter(room_addresses()), LOOPBACK)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{key}"


def serve(store: Store, listener: socket.socket, until_input_ends: bool = False) -> None:
    """Until a signal. No request is logged, as that would keep the tasters' addresses."""
    settings = uvicorn.Config(
        Ballots(store).app(),
        ws="none",
        lifespan="off",
        access_log=False,
        log_level="error",
        server_header=False,
        limit_concurrency=MOST_CONNECTIONS,
        timeout_keep_alive=30,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(settings)

    def watch() -> None:
        with suppress(OSError):
            os.read(0, 1)
        server.should_exit = True

    if until_input_ends:
        threading.Thread(target=watch, daemon=True).start()
    server.run([listener])

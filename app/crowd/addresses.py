"""Where the server listens, and the link that leads there."""

import errno
import ipaddress
import os
import socket
from collections.abc import Iterable
from itertools import count
from urllib.parse import urlsplit

import psutil

from beastwright.core.crowd.contest import Contest
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.pool.pool import Pool

USUAL_PORT = 8750
_USUAL_HOSTS = "Use 127.0.0.1, or 0.0.0.0 for the network"
_VIRTUAL = ("docker", "br-", "virbr", "veth", "vmnet", "vbox", "vethernet")


def listen(host: str, port: int | None, pool: Pool, contest: Contest | None) -> socket.socket:
    """With no port it takes the one that the brief had if it can, and none that another brief had, so links last."""
    if port is not None:
        return _listen(host, [port])
    before = urlsplit(contest.brief().link).port if contest else None
    kept = {urlsplit(each.brief().link).port for each in Contest.all_in(pool)}
    return _listen(host, [before or next(n for n in count(USUAL_PORT) if n not in kept), 0])


def link_to(listener: socket.socket, token: str) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = _address_on_the_network(listener.family) or socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/?token={token}"


def _listen(host: str, ports: Iterable[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            listener = socket.create_server((host.strip("[]"), port), family=family, backlog=512)
        except (OSError, TypeError) as error:
            number = getattr(error, "errno", None)
            advice = {
                errno.EADDRINUSE: "another program has that port. Choose another, or let it be chosen",
                errno.EACCES: f"{os.strerror(errno.EACCES).lower()}. Choose a port above 1023",
                errno.EADDRNOTAVAIL: f"that is not an address of this machine. {_USUAL_HOSTS}",
            }.get(number or 0, f"{error}. {_USUAL_HOSTS}")
            problem = f"Cannot listen on {quoted(host)}, port {port}: {advice}."
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise BeastwrightError(problem)


def _address_on_the_network(family: socket.AddressFamily) -> str | None:
    up = {name for name, facts in psutil.net_if_stats().items() if facts.isup}
    found = [
        (name.lower().startswith(_VIRTUAL), each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == family
        if not (address := ipaddress.ip_address(each.address)).is_loopback and not address.is_link_local
    ]
    return min(found, key=lambda each: each[0])[1] if found else None

"""Opens the server's listening socket, and makes the link that leads to it."""

import errno
import ipaddress
import os
import re
import socket
from collections.abc import Iterable
from itertools import count
from urllib.parse import urlsplit

import psutil

from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.pool.pool import Pool
from beastwright.core.rating.campaign import Campaign

USUAL_PORT = 8750
_USUAL_HOSTS = "Use 127.0.0.1, or 0.0.0.0 for the network"
_VIRTUAL_NAME = re.compile(
    r"^(br-|bridge|cni|docker|feth|ham|ipsec|lxc|lxd|podman|ppp|tap|tun|utun|veth|virbr|vnic|wg|zt)"
    r"|anyconnect|bluetooth|cisco|forti|hamachi|hyper-v|loopback|nordlynx|parallels|tailscale|vbox|virtual|vmnet|vmware"
    r"|vpn|warp|wintun|wireguard|zerotier",
    re.IGNORECASE,
)
_WIRELESS_NAME = re.compile(r"^wl|wi-?fi|wireless", re.IGNORECASE)
_VIRTUAL_HARDWARE = (
    *("00:05:69", "00:0c:29", "00:50:56"),  # VMware
    *("08:00:27", "0a:00:27"),  # VirtualBox, which Windows names "Ethernet 2" like any other
    *("00:15:5d", "00:1c:42", "52:54:00", "02:42"),  # Hyper-V, Parallels, QEMU and Docker
    *("00:ff", "00:05:9a", "00:09:0f", "02:50:41"),  # the VPNs of OpenVPN, Cisco, Fortinet and Palo Alto
)


def listen(host: str, port: int | None, pool: Pool, campaign: Campaign | None) -> socket.socket:
    """With no port it takes the one that the brief had if it can, and none that another brief had, so links last."""
    if port is not None:
        return _listen(host, [port])
    before = urlsplit(campaign.brief().link).port if campaign else None
    kept = {urlsplit(each.brief().link).port for each in Campaign.all_in(pool)}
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
    """Returns the address that a phone on the same network is likeliest to reach.

    The default route is no guide, because a VPN takes it over.
    """
    up, found = {name for name, facts in psutil.net_if_stats().items() if facts.isup}, []
    for name, addresses in psutil.net_if_addrs().items():
        links = [each.address.lower().replace("-", ":") for each in addresses if each.family == psutil.AF_LINK]
        tunnel = not any(link.strip("0:") for link in links)
        virtual = any(link.startswith(_VIRTUAL_HARDWARE) for link in links)
        for each in addresses:
            if name in up and each.family == family and _is_reachable(each.address):
                gateway = each.address.endswith(".1")  # a host is the gateway of its virtual machines
                doubts = tunnel or bool(_VIRTUAL_NAME.search(name)), virtual, gateway, not _WIRELESS_NAME.search(name)
                found.append((doubts, each.address))
    return min(found, key=lambda each: each[0])[1] if found else None


def _is_reachable(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    return not parsed.is_loopback and not parsed.is_link_local

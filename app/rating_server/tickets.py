"""A ticket says who was shown which pair. It is signed and not stored, so it outlives a restart and costs no write."""

import hmac
import secrets
from typing import NamedTuple


class Ticket(NamedTuple):
    number: int
    """This is the number of the generation."""
    pair: tuple[int, int]
    rater: str
    serial: str


def issued(number: int, pair: tuple[int, int], rater: str) -> Ticket:
    return Ticket(number, pair, rater, secrets.token_hex(8))


def signed(ticket: Ticket, secret: str) -> str:
    body = ".".join(map(str, (ticket.number, *ticket.pair, ticket.rater, ticket.serial)))
    return f"{body}.{_signature(body, secret)}"


def verified(text: str, secret: str) -> Ticket | None:
    body, _, signature = text.rpartition(".")
    if not text.isascii() or not hmac.compare_digest(signature, _signature(body, secret)):
        return None
    number, first, second, rater, serial = body.split(".")
    return Ticket(int(number), (int(first), int(second)), rater, serial)


def _signature(body: str, secret: str) -> str:
    return hmac.new(secret.encode(), body.encode(), "sha256").hexdigest()[:32]

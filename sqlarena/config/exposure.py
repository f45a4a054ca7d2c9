"""The settings whose defaults depend on whether other machines can reach the server."""

import os
import socket
from typing import NamedTuple

from sqlarena.config.environment import env, env_list

LISTENS_ON = "_SQLARENA_LISTENS_ON"
"""`serve` sets it, for itself and its web processes, to an address beyond loopback."""
LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]
# DNS rebinding needs a name. No domain ends in a number, so these match IPv4 addresses alone.
_ANY_ADDRESS = [f".{last}" for last in range(256)]


class Exposure(NamedTuple):
    HOST_NAMES: list[str]
    ALLOWED_HOSTS: list[str]
    PUBLIC: bool
    ANONYMOUS_RATE: str


def read(has_proxy: bool) -> Exposure:
    #: The site's host names, separated by commas. Loopback is always allowed.
    listed = env_list("ALLOWED_HOSTS") + env_list("SPACE_HOST")
    address = os.environ.get(LISTENS_ON)
    public = bool(address or has_proxy or set(listed) - set(LOOPBACK))
    # Health checks come by loopback, whatever the site is called.
    allowed = listed + LOOPBACK
    names = [name for name in allowed if name != "*"]
    if address and not listed:
        allowed += [f"[{address}]" if ":" in address else address, socket.gethostname()]
        allowed += _ANY_ADDRESS
    #: Resets and steps for each address, in a `/s`, `/min`, `/hour` or `/day`. `0` demands a token.
    #: Default: `600/min` on a public server, else `unlimited`.
    rate = env("SQLARENA_ANONYMOUS_RATE", str, "600/min" if public else "")
    return Exposure(names, allowed, public, rate)

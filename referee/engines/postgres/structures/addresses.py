"""Network addresses."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Interface, IPv6Interface, ip_interface
from random import Random

from referee.engines.result import Value
from referee.engines.structure import Structure

_Address = IPv4Interface | IPv6Interface
_NEIGHBOURS = 100


@dataclass(frozen=True)
class Addresses(Structure):
    are_networks: bool
    """As those of a `cidr` are."""

    def admits(self, value: Value) -> bool:
        return _read(value) is not None

    def around(self, constants: Sequence[Value], models: Sequence[Value]) -> Iterator[str]:
        """The first and the last in each constant's network, and the nearest outside it."""
        known = list(filter(None, map(_read, models)))
        for constant in filter(None, map(_read, constants)):
            model = next((each for each in known if each.version == constant.version), constant)
            first, last = (int(constant.network[end]) for end in (0, -1))
            for number in (int(constant), min(first + 1, last), last, last + 1, first - 1):
                yield from self._like(model, number)

    def invented(self, models: Sequence[Value], rng: Random) -> str | None:
        if not (model := _read(rng.choice(models))):
            return None
        step = model.network.num_addresses if self.are_networks else 1
        return next(self._like(model, int(model) + step * rng.randint(1, _NEIGHBOURS)), None)

    def _like(self, model: _Address, number: int) -> Iterator[str]:
        """With the model's mask. Nothing beyond the last address."""
        with suppress(ValueError):
            found = type(model)((number, model.network.prefixlen))
            is_host = found.network.num_addresses == 1
            yield str(found.network if self.are_networks else found.ip if is_host else found)


def _read(value: Value) -> _Address | None:
    try:
        return ip_interface(value) if isinstance(value, str) else None
    except ValueError:
        return None

"""A package's public names, imported on first use so that a short program starts quickly."""

import sys
from collections.abc import Callable
from importlib import import_module


def from_modules(package: str, *modules: str) -> Callable[[str], object]:
    """The package's `__getattr__`. Each name of its `__all__` is in one of these, in this order."""

    def find(name: str) -> object:
        namespace = vars(sys.modules[package])
        for module in modules if name in namespace["__all__"] else ():
            if name in (names := vars(import_module(f"{package}.{module}"))):
                return namespace.setdefault(name, names[name])
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find

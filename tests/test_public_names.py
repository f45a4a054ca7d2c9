"""docs/python-api.md lists the public names, and public calls return only public types."""

import importlib
import inspect
import re
from typing import get_args, get_type_hints

import pytest

from testbed.processes import CHECKOUT

PAGE = (CHECKOUT / "docs" / "python-api.md").read_text()
SECTIONS = dict(re.findall(r"^## `([\w.]+)`\n(.*?)(?=^## |\Z)", PAGE, re.MULTILINE | re.DOTALL))
MODULES = [importlib.import_module(name) for name in SECTIONS]
PUBLIC = [getattr(module, name) for module in MODULES for name in module.__all__]


def is_ours(value):
    return str(getattr(value, "__module__", "")).partition(".")[0] in ("referee", "sqlarena")


def classes_in(annotation):
    if inspect.isclass(annotation) and is_ours(annotation):
        yield annotation
    for argument in get_args(annotation):
        yield from classes_in(argument)


def returned_by(value):
    """The annotations of a function's result, or of a class's fields and methods' results."""
    if inspect.isfunction(value):
        return [get_type_hints(value).get("return")]
    if not inspect.isclass(value):
        return []
    members = [m for name, m in inspect.getmembers(value) if not name.startswith("_")]
    functions = [member.fget if isinstance(member, property) else member for member in members]
    fields = [hint for name, hint in get_type_hints(value).items() if not name.startswith("_")]
    return fields + [hint for f in functions if is_ours(f) for hint in returned_by(f)]


@pytest.mark.parametrize("module", MODULES, ids=list(SECTIONS))
def test_the_page_lists_what_a_module_exports(module):
    table = SECTIONS[module.__name__].partition("| Names |")[2].partition("\n\n")[0]
    first_cells = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)`", " ".join(first_cells))) == sorted(module.__all__)


def test_the_types_that_public_calls_return_are_public():
    returned = {
        (value.__name__, kind)
        for value in PUBLIC
        for hint in returned_by(value)
        for kind in classes_in(hint)
    }
    assert returned
    assert sorted((name, kind.__name__) for name, kind in returned if kind not in PUBLIC) == []

"""Play a suite with a language model behind any OpenAI-compatible endpoint."""

import json
import math
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from referee.engines.urls import url_or_path
from referee.formats import FORMATS
from referee.spec import ENGINE_NAMES
from sqlarena.client.cli import options as common
from sqlarena.client.cli import run_on_file, run_on_server
from sqlarena.client.cli.playing import BASELINES
from sqlarena.client.errors import ArenaError
from sqlarena.client.llm.model import Price
from sqlarena.client.llm.providers import CUSTOM, PROVIDERS
from sqlarena.client.llm.sample_values import MOST_VALUES
from sqlarena.console.parsing import whole_number

_ONLY_WITHOUT_SERVER = ("out", "format", "database", "dialect", "column", "exact_golds")
_ONLY_ON_SERVER = ("url", "suite", "ranked", "organisation", "model_url", "notes", "export_prompts")
_OUR_FIELDS = ("model", "messages", "tools", "stream")


def add_arguments(parser: ArgumentParser) -> None:
    common.add_common(parser)
    add = parser.add_argument_group("the model").add_argument
    add("--provider", choices=[*PROVIDERS, CUSTOM], help="whose endpoint and key to use")
    add("--base-url", metavar="URL", help="the model's endpoint (default: API_BASE_URL)")
    add("--temperature", type=_temperature, metavar="T", help="default: the endpoint's")
    add("--max-tokens", type=whole_number(1, 10**7), metavar="N", help="tokens in each reply")
    add("--reasoning-effort", metavar="LEVEL", help="such as low or high")
    add("--extra-body", type=_body, metavar="JSON", help="more fields for each request")
    add(
        "--price",
        type=_price,
        metavar="IN,OUT",
        help="dollars for a million tokens; a third figure prices cached ones",
    )
    add("--tools", action="store_true", help="give the model the tools explore and answer")
    add(
        "--max-turns",
        type=whole_number(1, 1000),
        metavar="N",
        help="the most replies in an episode",
    )
    add("--baseline", choices=BASELINES, help="with no model, select from the first table")

    add = parser.add_argument_group("the run").add_argument
    add("--ranked", action="store_true", default=None, help="put it on the leaderboard")
    add("--max-attempts", type=whole_number(1, 100), metavar="N", help="answers in each episode")
    add("--samples", type=whole_number(1, 64), metavar="N", help="episodes for each task")
    add(
        "--concurrency",
        type=whole_number(1, 1000),
        default=4,
        metavar="N",
        help="episodes at once (default: 4)",
    )
    add("--skip-refused", action="store_true", help="finish despite refused prompts and cut-offs")
    add("--split", help="only this split's tasks; not with --ranked")
    add("--limit", type=whole_number(1, 10**7), metavar="N", help="only the first N tasks")

    add = parser.add_argument_group("with no server").add_argument
    add("--benchmark", type=Path, metavar="PATH", help="what eval takes, or a built-in suite")
    add("--out", type=Path, metavar="FILE.jsonl", help="the traces; one that exists is resumed")
    add("--format", choices=FORMATS, help="default: told from the files")
    add(
        "--database",
        type=url_or_path,
        metavar="PATH",
        help="a sheet's database or URL, or a folder of them",
    )
    add("--column", action="append", metavar="NAME=THEIRS", help="as for eval; may be repeated")
    add("--dialect", choices=list(ENGINE_NAMES), help="the dialect of scripts and golds")
    add("--exact-golds", action="store_true", help="any difference from a gold counts")

    add = parser.add_argument_group("the prompt").add_argument
    add(
        "--sample-values",
        type=whole_number(0, MOST_VALUES),
        default=0,
        metavar="N",
        help="show N values of each column",
    )
    add("--template", type=_template, metavar="FILE", help="a prompt with {schema} and {question}")

    add = parser.add_argument_group("output").add_argument
    add("--verbose", action="store_true", help="print every query and its feedback")
    add("--log-format", choices=["plain", "openenv"], default="plain", help="default: plain")
    add("--dry-run", action="store_true", help="print the prompts; call no model, make no run")
    add("--export-prompts", type=Path, metavar="FILE", help="write the prompts as JSON Lines")


def _temperature(text: str) -> float:
    if re.fullmatch(r"[0-9]?\.?[0-9]{1,9}", text):
        return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number such as 0 or 0.7")


def _template(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ArgumentTypeError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise ArgumentTypeError(f"{path} is not UTF-8. Save it as UTF-8") from None


def _body(text: str) -> dict[str, Any]:
    try:
        body = json.loads(text)
        json.dumps(body, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise ArgumentTypeError(f"this is not JSON: {error}") from None
    if not isinstance(body, dict):
        raise ArgumentTypeError('give a JSON object, such as {"top_k": 20}')
    if ours := [name for name in _OUR_FIELDS if name in body]:
        raise ArgumentTypeError(f"{ours[0]} is set by the command itself")
    return body


def _price(text: str) -> Price:
    try:
        figures = [float(part.strip().removeprefix("$")) for part in text.split(",")]
    except ValueError:
        figures = []
    if len(figures) in (2, 3) and all(0 <= figure < math.inf for figure in figures):
        return Price(*figures)
    raise ArgumentTypeError(f"{text!r} is not IN,OUT or IN,OUT,CACHED, such as 0.15,0.60")


def execute(options: Namespace) -> None:
    options.model = options.model or options.baseline
    if options.benchmark:
        _refuse(options, _ONLY_ON_SERVER, "is for a server, and --benchmark plays without one")
        _refuse(options, ("resume",), "is not needed: repeat the command with the same --out")
        run_on_file.execute(options)
    else:
        _refuse(options, _ONLY_WITHOUT_SERVER, "goes with --benchmark")
        run_on_server.execute(options)


def _refuse(options: Namespace, names: tuple[str, ...], reason: str) -> None:
    for name in names:
        if getattr(options, name):
            raise ArenaError(f"--{name.replace('_', '-')} {reason}.")

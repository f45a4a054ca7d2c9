"""What the two commands' options have in common."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from uuid import UUID

from sqlarena.client.errors import ArenaError
from sqlarena.client.requests import Declaration
from sqlarena.client.responses import Run
from sqlarena.client.transport.address import DEFAULT_URL, Address
from sqlarena.client.transport.sans_io import RETRIES
from sqlarena.console.parsing import whole_number


def run_id(text: str) -> str:
    try:
        return str(UUID(text.rstrip("/").rpartition("/")[2]))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a run's id or the URL of its page") from None


def add_common(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--url", help=f"the server (default: SQLARENA_URL, ENV_URL, {DEFAULT_URL})")
    add("--token", help="your API token (default: SQLARENA_TOKEN)")
    add("--suite", help="a suite's slug, or slug@3 for its third version")
    add("--model", help="the model's name (default: MODEL_NAME)")
    add("--organisation", help="shown beside the model")
    add("--model-url", metavar="URL", help="a paper or a model card, shown as a link")
    add("--notes", help="shown on the run's page")
    add("--resume", type=run_id, metavar="RUN", help="go on with an open run: its id or URL")
    add(
        "--retries",
        type=whole_number(0, 100),
        default=RETRIES,
        metavar="N",
        help=f"how often to try again after an outage (default: {RETRIES})",
    )


def address_of(options: Namespace) -> Address:
    url = options.url or os.environ.get("SQLARENA_URL") or os.environ.get("ENV_URL")
    address = Address.of(url, options.token)
    if address.run_key:
        raise ArenaError("That URL is inside a run. Give the server's own, and --resume RUN.")
    return address


def require_token(address: Address) -> None:
    if not address.token:
        raise ArenaError(
            "A run needs a token. Set SQLARENA_TOKEN to one from your account's page, "
            "or from `sqlarena create_token NAME` on the server."
        )


def suite_of(options: Namespace, address: Address) -> str:
    if suite := options.suite or address.suite:
        return str(suite)
    raise ArenaError(f"Name a suite with --suite. {address.site}/api/v1/suites lists them.")


def model_of(options: Namespace) -> str:
    if model := options.model or os.environ.get("MODEL_NAME"):
        return str(model)
    raise ArenaError("Name the model with --model or MODEL_NAME.")


def credits_of(options: Namespace) -> Declaration:
    return Declaration(
        organisation=options.organisation, url=options.model_url, notes=options.notes
    )


def check_resumed(run: Run, options: Namespace) -> None:
    """A run keeps what it was declared with, so an option that says otherwise is a mistake."""
    if options.suite not in (None, run.suite, f"{run.suite}@{run.suite_version}"):
        raise ArenaError(
            f"Run {run.id} plays {run.suite}@{run.suite_version}, not {options.suite}."
        )
    if options.model not in (None, run.model, *run.former_names):
        raise ArenaError(f"Run {run.id} was declared with model {run.model}, not {options.model}.")
    for name in ("samples", "max_attempts", "ranked", "split", "limit"):
        declared, given = getattr(run, name), getattr(options, name, None)
        if given not in (None, declared):
            raise ArenaError(f"Run {run.id} was declared with {name} {declared}, not {given}.")


def how_to_resume(run: Run) -> str:
    return f"To go on, repeat the command with --resume {run.id}"

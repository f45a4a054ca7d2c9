"""The `sqlarena` command: those that need no Django, and Django's for all the rest."""

import io
import os
import sys
from importlib import import_module

PLAIN_COMMANDS = {
    "run": "sqlarena.client.cli.run",
    "submit": "sqlarena.client.cli.submit",
    "eval": "sqlarena.evaluation.cli",
    "audit": "sqlarena.evaluation.audit",
    "export": "sqlarena.export.cli",
    "generate": "sqlarena.generate",
}
"""The module of each command that needs no Django, imported only when it is run."""

_GRADE_HERE = ("eval", "audit", "generate")

USAGE = """\
usage: sqlarena COMMAND [OPTIONS]

Server:
  serve          migrate, load the built-in suites and serve
  worker         run Celery workers for all queues
  create_token   make an API token, and the account if needed
  import_suite   import and publish a suite file, a benchmark or a sheet of tasks
  export_suite   write a suite as a folder that import_suite reads back
  check_suite    prove a suite's golds and print each task's strength
  check_store    read every stored file, and list the missing or damaged ones
  regrade        grade stored runs on a newer suite version
  prune          delete old practice episodes

Client:
  run            play a suite with a language model, on a server or without one
  submit         score a predictions file

With no server:
  eval           score predictions files on a benchmark, and print the table
  audit          rank a data set's doubtful golds, and write the rows that remain
  export         turn traces into examples or preference pairs for training
  generate       compose a suite of tasks from a database

Each command has --help. `sqlarena help` lists Django's own commands too."""


def main() -> None:
    _use_utf8()
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("-h", "--help"):
        print(USAGE)
    elif command in PLAIN_COMMANDS:
        from referee.sandbox import forkserver

        if command in _GRADE_HERE:
            forkserver.start_early()
        from sqlarena.console import run_command

        sys.exit(run_command(import_module(PLAIN_COMMANDS[command]), sys.argv[1:]))
    else:
        from sqlarena.server import memory

        memory.collect_less_often()
        from django.core.exceptions import ImproperlyConfigured
        from django.core.management import execute_from_command_line

        os.environ["DJANGO_SETTINGS_MODULE"] = "sqlarena.settings"
        try:
            import sqlarena.settings  # noqa: F401
        except (ImproperlyConfigured, OSError, ValueError) as error:
            sys.exit(f"Bad setting: {error}")
        execute_from_command_line(["sqlarena", *sys.argv[1:]])


def _use_utf8() -> None:
    """An ASCII locale can neither print a question nor read an argument that has an accent."""
    if sys.getfilesystemencoding() == "ascii":
        arguments = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, arguments, {**os.environ, "PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Any other narrow encoding, such as Latin-1, prints an escape for what it lacks.
        sys.stdout.reconfigure(errors="backslashreplace")

"""What the commands that need no Django share. Start at `run_command`.

Every failure is one line and a non-zero exit. `parsing` reads options, and `terminal` prints.
"""

import os
import sys
from types import ModuleType

from referee.errors import InputError, PlatformError
from sqlarena.client.errors import ArenaError
from sqlarena.console.parsing import Parser
from sqlarena.console.terminal import one_line

INTERRUPTED = 130


def run_command(command: ModuleType, argv: list[str]) -> int:
    """Run a module that has `add_arguments` and `execute`. `argv` begins with its name."""
    name, *arguments = argv
    parser = Parser(prog=f"sqlarena {name}", description=command.__doc__)
    command.add_arguments(parser)
    try:
        command.execute(parser.parse_args(arguments))
    except BrokenPipeError:
        # Whoever read our output has left, and Python would complain again as it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt as error:
        _complain(parser.prog, "Interrupted.", error)
        return INTERRUPTED
    except OSError as error:
        _complain(parser.prog, f"{error.filename}: {error.strerror}.", error)
        return 1
    except (ArenaError, InputError, PlatformError) as error:
        _complain(parser.prog, str(error), error)
        return 1
    return 0


def _complain(command: str, message: str, error: BaseException) -> None:
    print(
        one_line(" ".join([f"{command}:", message, *getattr(error, "__notes__", ())])),
        file=sys.stderr,
    )

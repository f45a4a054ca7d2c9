"""The two ways the referee fails. A bad answer is neither: it gets a verdict."""


class InputError(ValueError):
    """A file, database or task cannot be used. The message names the place and the cause."""


class PlatformError(RuntimeError):
    """A fault of ours, such as a lost file or a starved child. It must cost no attempt."""


class UnexpectedError(PlatformError):
    """Our code failed in the sandbox's child, on a machine that works. It has the traceback."""


class EngineMissing(PlatformError):
    """This machine lacks the programs of a database's engine. Another may have them."""


class OutOfTime(InputError):
    """Work on an input was killed at its CPU limit."""

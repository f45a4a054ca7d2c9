"""Running untrusted SQL in a child process.

Others call `parent`, for one child, and `pool`, for one on each core. `process` has a child made by
`forkserver`, and `protocol` is what the two exchange. In the child, `batches` grades, `inspection`
finds evidence, and `meter` keeps time.
"""

from referee.sandbox.parent import Sandbox
from referee.sandbox.pool import SandboxPool

__all__ = ["Sandbox", "SandboxPool"]

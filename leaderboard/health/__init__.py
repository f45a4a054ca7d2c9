"""Task health: which of a suite's tasks may be at fault, and correcting one.

Start at `survey`, which gathers a server's records for `referee.audit` to weigh.
"""

"""Task health: which of a suite's tasks may be at fault, and correcting one.

This gathers a server's records for `referee.audit`, which weighs them.
"""

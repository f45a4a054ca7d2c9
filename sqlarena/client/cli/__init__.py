"""`sqlarena run` and `sqlarena submit`. Start at `run` or `submit`.

`run` hands over to `run_on_server` or `run_on_file`, which share `playing`. `options` has what the
two commands' options have in common, and `printing` shows their scores and episodes.
"""

"""Which golds may be at fault. A server's task health and `sqlarena audit` both ask here.

Start at `doubts`, which weighs the answers that agree against a gold. `digests` tells whether two
results are the same. With no server, `evidence` gathers a task's doubts, and `probes` adds to its
gold's warnings.
"""

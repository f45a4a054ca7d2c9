"""Stage 1: what a task's golds need from the data, and on which data they are ambiguous.

Start at `task.TaskAnalysis`, which holds the results of the other modules. `syntax` and `names`
are the helpers with which all stages read a query.
"""

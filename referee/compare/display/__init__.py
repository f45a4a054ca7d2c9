"""Results as people and models are shown them. Nothing here bears on a verdict.

Start at `shown`, which cuts a result to size. `contrast` sets an answer's result beside a gold's,
and `paired_changes` shows a write's updated rows with their old and new values.
"""

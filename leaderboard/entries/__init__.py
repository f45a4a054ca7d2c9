"""Which ranked runs are pooled as one entry of a board. Start at `joining`.

An entry has one owner, one of the `modes` and one model, whose former names are in `names`.
"""

"""`sqlarena export`: played episodes as training data, in the shapes that TRL loads.

`cli` has the command, `episodes` reads a trace file or a run's download, and `examples` makes the
rows. Nothing here imports Django.
"""

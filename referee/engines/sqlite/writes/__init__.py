"""A write task's statements, run on a private copy, and what they changed.

Start at `running`. `changes` gives the changed rows, and `side_effects` what no row shows. A
changed schema is compared by its `declarations`, which `definitions` reads and `formulas` runs.
"""

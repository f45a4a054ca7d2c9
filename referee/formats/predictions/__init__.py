"""Predictions files. Start at `reading.py`.

`entries.py` lists what a file says, whatever its layout, and `matching.py` finds each entry's task.
A new layout of answers goes in `entries.py`.
"""

"""Answers that come as a file.

An entrant downloads `questions`, sees a `preview` of what the file would do, with its `checks`,
and hands it to `predictions`, which grades it. In a browser it waits in `pending` meanwhile.
"""

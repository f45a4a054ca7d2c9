"""Runs, their scores and boards, and the public pages. Start at `runs/declaring.py`.

    runs/       declaring, finishing, correcting and reading a run
    uploads/    answers that come as a file
    entries/    which runs are pooled on a board
    scores/     a finished run's score, and boards, ranks and comparisons
    regrades/   moving runs to a later version of their suite
    evidence/   why an answer failed
    health/     which tasks may be at fault
    access      who may read what

`api`, `pages` and `admin` only translate requests for these.
"""

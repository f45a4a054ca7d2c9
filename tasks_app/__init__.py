"""Databases, tasks and suites: writing them, importing them, and publishing versions to play.

Start at `models`. `publishing` turns drafts and files into versions, and `snapshots` is how the
layers above read those. `files` stores their databases and answer keys, `jobs` runs the slow work,
through `queues` and in `turns`, and `admin` is the curators' site, with its logic in `curation`.
"""

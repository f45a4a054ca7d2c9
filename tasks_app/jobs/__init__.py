"""Slow work that a request starts and does not wait for.

Start at `registry`, which says what a kind of job is, then `runner`, which runs them in turns.
`databases`, `generating`, `imports`, `publish_drafts` and `refuting` are kinds, and `uploads` keeps
their files.
"""

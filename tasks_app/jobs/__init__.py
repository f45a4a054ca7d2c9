"""Slow work that a request starts and does not wait for.

Start at `registry`, which says what a kind of job is, then `runner`, which runs them with a
`heartbeat`. `counterexamples`, `databases`, `generating`, `imports` and `publish_drafts` are kinds,
and `uploads` keeps their files.
"""

"""Bringing databases into the store. Start at `databases`, which takes a file, a script or a URL.

`user_databases` does that once for each database that a library's caller names, and
`file_versions` tells it when a file has changed.
"""

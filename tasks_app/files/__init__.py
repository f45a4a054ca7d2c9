"""Databases and answer keys: kept in Django's storage, and read from a checked local copy.

By default the storage and the local store are one folder, and nothing is ever copied. Start at
`copies`. `storage` wraps Django's storage, `disk_space` frees disk space, and `integrity` checks
every file.
"""

from tasks_app.files.copies import (
    fetch,
    fetch_key,
    is_sound,
    link,
    local,
    persist,
    pool,
    sandbox,
    staging,
)

__all__ = [
    "fetch",
    "fetch_key",
    "is_sound",
    "link",
    "local",
    "persist",
    "pool",
    "sandbox",
    "staging",
]

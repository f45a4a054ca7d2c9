"""Moving runs to a later version of their suite. Start at `regrading`.

`unchanged_tasks` says which answers carry over. `upgrading` rebuilds each suite and regrades its
ranked runs when a new release first starts.
"""

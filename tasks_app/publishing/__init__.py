"""From drafts or files to published versions.

`versions` publishes drafts, and `importing` a suite from files: start at either. Both ask
`new_builds` for the tasks that were never built. Those wait in a `build_queue`, from which this
process and idle workers hand them to `referee.tasks.building`. `sharing` says which suites may hold
one task. An import also goes through `reading` (its file), `merging` (what that cannot express),
`previews` (what it would change) and `drafts` (saving them).
"""

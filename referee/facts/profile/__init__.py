"""What a visible database holds, whatever the task. Start at `visible.open_visible`.

`sampling` reads a bounded part of each table, and `tables` describes its columns. `values` makes
new values in a column's format, with `calendars`, `documents` and `text_form`. `typed_examples` has
values for an empty column. `foreign_keys` guesses the joins that the schema does not declare, and
`definitions` reads its domains and functions.
"""

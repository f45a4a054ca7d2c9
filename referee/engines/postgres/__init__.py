"""PostgreSQL, in a private cluster. Untrusted SQL goes through here, inside the sandbox's child.

Start at `database`, which runs one query in a `session` that is watched from outside. `cluster`
finds or starts the server by way of `keeper`, and `template.sql` closes every database in it.
A stored database is a plain dump: `intake` makes one from a curator's script or URL, and `loading`
brings it into the cluster when it is first opened. `scratch` holds edited and generated rows.
`forms` and `items` help the analysis to read its queries, and `structures` to make its values.
"""

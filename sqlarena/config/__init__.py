"""What `sqlarena/settings.py` is built with. Start there: a new setting is one line of that file.

`environment` reads the values, `connections` expands the services' URLs, `exposure` chooses safe
defaults for a public server, and `checks` explains bad ones.
"""

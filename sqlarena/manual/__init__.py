"""The README and `docs/`, served as pages of the site.

`pages` renders them, and `views` routes. `reference` writes the pages on commands and settings.
"""

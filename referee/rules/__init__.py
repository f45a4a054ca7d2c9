"""Episodes and scores as pure functions, for the server and `LocalEnvironment`. Start at `episode`.

`reset` chooses a task, and `rubrics` gives a reward: a new rubric goes there. `observation` is what
a player is shown, with `feedback`, `catalogues` and `clock`. `failures`, `standards` and
`statistics` sum scores up.
"""

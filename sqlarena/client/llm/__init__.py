"""Who plays for `sqlarena run`: a language model, or a baseline that needs none.

Start at `conversation`, the loop of one episode. `runner` plays many, `on_server` or `on_file`.
`model` is the agent that joins `prompts` to `chat`, the endpoint that `providers` finds, and
`calls` reads what a reply asks for.
"""

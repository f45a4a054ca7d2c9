"""What a curator should know about a task before relying on it.

`golds` looks at a gold and the data. `wording` compares a gold with its question, and so runs for
each task, even where several wordings share one build.
"""

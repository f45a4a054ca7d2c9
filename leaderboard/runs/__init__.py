"""A run from its start to its end: `declaring`, then `replaying` or an agent, then `finishing`.

Afterwards its owner may correct, share or withdraw it, and a curator may moderate it. `summaries`
and `transcripts` are how it is read. `baseline` plays one on each built-in suite.
"""

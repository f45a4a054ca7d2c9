"""What a question and its hint say, read as English.

`statement` has what an answer is held to: values, bounds, an order, an aggregate, distinct rows. It
reads with `bounds` and `mentions`. `cues` is the little that the generator takes from the wording.
"""

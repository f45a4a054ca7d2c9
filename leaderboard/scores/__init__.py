"""From steps to figures: `scoring` sums up a run, `boards` pools runs, `ranking` orders them."""

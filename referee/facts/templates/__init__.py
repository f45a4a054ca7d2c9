"""One file for each kind of fact. Every file here is used, with no list to add it to.

A file has a subclass of `Fact` and a function `find(visible)`, which proposes each fact that the
sampled rows keep, with its evidence. `mining` then tests that evidence. `order` is a short example.

    within a row      domains, choices, formats, order, arithmetic, concatenations, derivations,
                      durations, thresholds, outcomes, implications, self_links
    between rows      unique, dependencies, symmetry
    along a join      references, copies, join_paths, parent_kinds, parent_order, parent_products,
                      date_gaps
    over children     children, single_children, totals, extremes
"""

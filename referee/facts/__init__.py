"""Facts: the rules that a visible database keeps, on which a right answer may rely.

A fact is a query that lists its violations, with its evidence in the visible rows.

    profile/     the schema, a sample of the rows, and each column's format
    fact         what every fact is
    templates/   one file for each kind of fact. A new kind is one new file there
    evidence     the one test of whether the visible rows show a fact
    mining       a database's facts, from all the templates
    invariants   a curator's own facts
    check        the one check that admits a database
    mending      changing generated or shrunk rows (a `draft`) until they pass that check
"""

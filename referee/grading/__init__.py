"""From a query to its verdict. Start at `verdict.judge`, which is the whole of it.

    attempt      one query: running it, and describing its result for a rubric
    query_features
                 how it is written, for the rubrics that pay for that
    forms        whether it compiles to the same program as another
    listing      whether a result is written in its query
    searching    looking for a database that shows a fault, under either standard
    grounds/     the default standard, one file for each ground for rejection
    question/    what those grounds work with
    evidence     the difference and the counterexample behind a verdict
    official     the benchmarks' own rules, which `referee.benchmark_scripts` applies

All of it runs in the sandbox's child, which keeps the time and decides nothing.
"""

"""`sqlarena eval`: from predictions files and a benchmark to a results table, with no Django.

Start at `cli.py`. `inputs.py` reads the files, `grading.py` grades each task's answers,
`figures.py` sums them up, and `tables.py` and `report.py` show the result.
`audit.py` is `sqlarena audit`, which reads the same files.
"""

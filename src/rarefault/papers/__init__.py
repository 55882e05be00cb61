"""One protocol a paper.

Each has a `TITLE`, the `KIND` of data that it takes, its usual number of `RUNS`, a `study` that
returns `Findings`, and `simulated`, which gives that study its data when the user gives none.
"""

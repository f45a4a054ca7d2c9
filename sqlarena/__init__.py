"""The project: its settings, its command and what researchers import. Start at `cli`.

    settings, config/   every setting, and how it is read
    server/, manual/    the running server, and the docs as its pages
    management/         `serve`, `worker` and `export_suite`

These need no Django:

    client/             playing from Python, `run` and `submit`
    rewards/            `Reward`, for a trainer's own rows
    evaluation/         `eval` and `audit`
    export/             `export`: played episodes as training data
    generate            `generate`: tasks from a database
    console/            what those commands share
    training_rows       a suite as rows for a trainer
"""

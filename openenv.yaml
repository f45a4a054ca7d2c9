spec_version: 1
name: sqlarena
type: space
# OpenEnv's word for an ASGI application that uvicorn can serve. `sqlarena serve` also migrates
# and loads the built-in suites, so start with that, as the Dockerfile does.
runtime: fastapi
app: sqlarena.asgi:application
port: 8000
validation:
  reward:
    # An episode's return is its best attempt's reward. With "rewards": "gain" in the reset, it is
    # the sum under every rubric. The range is over all rubrics. A correct first attempt earns at least 0.9.
    range: [-0.1, 1.0]
    oracle_tolerance: 0.1
    floor_margin: 0.1
  resources:
    cpu: 2.0
    memory_mb: 2048
    disk_mb: 2048
    episode_timeout_s: 600.0
  capabilities:
    verifier:
      kind: reward_channel
    task_api: true
  types:
    tags: [sql]

spec_version: 1
name: thinkingbox
description: Stateful business tasks for tool-using agents, graded on the state that they leave in a database.
type: space
runtime: fastapi
port: 8000
validation:
  reward:
    range: [0.0, 1.0]
    oracle_tolerance: 0.0
    floor_margin: 1.0
  resources:
    cpu: 1.0
    memory_mb: 2048
    disk_mb: 2048
    episode_timeout_s: 3600.0
  capabilities:
    verifier:
      kind: reward_channel
    task_api: true
    declared_task_count:
      test: 500
  types:
    tags: [tool-use, multi-turn, stateful]

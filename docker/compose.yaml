# The OpenEnv server, and a small Dask cluster. From the top of a checkout:
#   docker compose -f docker/compose.yaml build
#   docker compose -f docker/compose.yaml up openenv
#   docker compose -f docker/compose.yaml up --scale worker=4 worker    (it needs a key: see docs/scaling.md)
x-confined: &confined
  image: ${SERVER_IMAGE:-thinkingbox-server}
  read_only: true
  tmpfs: /tmp
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-member: &member
  <<: *confined
  working_dir: /cluster
  healthcheck: {disable: true}
  volumes:
    - ./dask.yaml:/etc/dask/dask.yaml:ro
    - ${CLUSTER_KEY:-../tls/cluster.pem}:/cluster/tls/cluster.pem:ro

services:
  openenv:
    <<: *confined
    build:
      context: ..
      dockerfile: docker/server.Dockerfile
      args:
        BASE_IMAGE: ${THINKINGBOX_BASE_IMAGE:-python:3.11-slim}
    ports: ["127.0.0.1:${OPENENV_PORT:-8000}:8000"]

  scheduler:
    <<: *member
    command: dask scheduler --protocol tls --host scheduler --no-dashboard --dashboard-address 127.0.0.1:0
    ports: ["127.0.0.1:${SCHEDULER_PORT:-8786}:8786"]

  worker:
    <<: *member
    command: dask worker tls://scheduler:8786 --nthreads 1 --no-nanny --no-dashboard --dashboard-address 127.0.0.1:0
    depends_on: [scheduler]
    environment: [OPENAI_API_KEY, ANTHROPIC_API_KEY, AZURE_OPENAI_API_KEY, GEMINI_API_KEY, OPENROUTER_API_KEY, VLLM_API_KEY]

# One trial's MCP server. `thinkingbox eval --isolation docker` builds it from what is installed, with a context of its own:
# the engine and the sandboxes in source/, and their libraries' versions. It holds no task, procedure or check.
ARG BASE_IMAGE=python:3.11-slim
FROM ${BASE_IMAGE}

COPY requirements.txt /opt/
RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir -q -r /opt/requirements.txt
COPY source /opt/source
RUN /opt/venv/bin/python -m compileall -q /opt/source

USER 65534:65534
ENV PYTHONPATH=/opt/source
ENTRYPOINT ["/opt/venv/bin/python", "-m", "thinkingbox.episode.backends.isolated.sandbox_server"]

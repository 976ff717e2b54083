# docker build -t my-agent examples/agent_image
# thinkingbox eval --agent-image my-agent -m openai/NAME -n 5
ARG BASE_IMAGE=python:3.11-slim
FROM ${BASE_IMAGE}
COPY agent.py /
ENTRYPOINT ["python3", "/agent.py"]

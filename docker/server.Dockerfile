# The OpenEnv server, and with another command a Dask scheduler or worker. From the top of a checkout:
#   docker build -f docker/server.Dockerfile -t thinkingbox-server .
#   docker run --rm -p 127.0.0.1:8000:8000 thinkingbox-server
ARG BASE_IMAGE=python:3.11-slim
FROM ${BASE_IMAGE}

ARG SOURCE=.
COPY ${SOURCE} /source
RUN python3 -m venv /opt/thinkingbox \
    && /opt/thinkingbox/bin/pip install --no-cache-dir -c /source/constraints-openenv.txt '/source[openenv,cluster]'

# A Space runs as the user 1000, whatever is named here.
USER 1000
ENV PATH=/opt/thinkingbox/bin:$PATH HOME=/tmp
WORKDIR /tmp
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]
CMD ["thinkingbox", "serve", "--openenv", "--host", "0.0.0.0", "--port", "8000"]

# Two images on one browser layer. They need a builder that skips unused stages: Docker 23, or buildah.
#   server    docker build -f layers/chromium/Dockerfile --target server -t pagekiln .
#   convert   the Lambda function, and the default. infra/packaging.py lays out its context.
FROM python:3.15-slim-trixie AS browser

# Playwright's driver needs libatomic1. A read-only container cannot cache the list of fonts, so it is made
# here. An image's layers keep whole seconds, and that cache compares times.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      ca-certificates chromium-headless-shell libatomic1 tini \
      fontconfig fonts-liberation fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core \
 && rm -rf /var/lib/apt/lists/* \
 && find /usr/share/fonts /usr/local/share/fonts -type d -exec touch -d @1700000000 {} + \
 && fc-cache --force --system-only \
 && python3 -m venv /opt/venv


# The wheel's build fetches Node and Go, which stay behind in this stage.
FROM browser AS wheel

COPY . /source
RUN /opt/venv/bin/pip wheel --no-cache-dir --no-deps --wheel-dir /wheel /source


FROM browser AS server

COPY requirements/run.txt /opt/requirements.txt
RUN /opt/venv/bin/pip install --no-cache-dir --require-hashes --only-binary :all: -r /opt/requirements.txt

COPY --from=wheel /wheel /opt/wheel
RUN /opt/venv/bin/pip install --no-cache-dir --no-deps /opt/wheel/*.whl \
 && useradd --uid 10001 --home-dir /tmp --no-create-home pagekiln \
 && install -d -m 700 -o pagekiln -g pagekiln /data

ENV PATH=/opt/venv/bin:$PATH PAGEKILN_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=20s CMD ["python", "-I", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
# tini collects the processes that a replaced browser leaves behind.
ENTRYPOINT ["tini", "--", "pagekiln"]
CMD ["serve", "--host", "0.0.0.0"]


FROM browser AS convert

COPY requirements.txt /opt/
RUN /opt/venv/bin/pip install --no-cache-dir --require-hashes --only-binary :all: -r /opt/requirements.txt

# Lambda cannot write bytecode.
COPY task /var/task
RUN chmod -R a+rX /var/task \
 && /opt/venv/bin/python -m compileall -q --invalidation-mode unchecked-hash /var/task

WORKDIR /var/task
USER 65534
ENTRYPOINT ["/opt/venv/bin/python", "-m", "awslambdaric"]
CMD ["handler.handler"]

# The convert function. infra/packaging.py lays out its context.
FROM debian:trixie-slim

# Playwright's driver needs libatomic1.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      ca-certificates chromium-headless-shell libatomic1 python3 python3-venv \
      fontconfig fonts-liberation fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core \
 && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /opt/
RUN python3 -m venv /opt/venv \
 && /opt/venv/bin/pip install --no-cache-dir --require-hashes --only-binary :all: -r /opt/requirements.txt

# Nothing can be cached at run time. An image's layers keep whole seconds, and the font cache compares times.
COPY task /var/task
RUN chmod -R a+rX /var/task \
 && python3 -m compileall -q --invalidation-mode unchecked-hash /var/task \
 && find /usr/share/fonts /usr/local/share/fonts -type d -exec touch -d @1700000000 {} + \
 && fc-cache --force --system-only

WORKDIR /var/task
USER 65534
ENTRYPOINT ["/opt/venv/bin/python", "-m", "awslambdaric"]
CMD ["handler.handler"]

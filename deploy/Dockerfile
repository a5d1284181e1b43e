# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim-bookworm

# Fonts change where text falls on a page, and the renderer measures that.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium chromium-driver \
        fonts-liberation fonts-noto-cjk fonts-noto-core tini \
    && rm -rf /var/lib/apt/lists/*

COPY constraints.txt /tmp/
COPY pyproject.toml README.md /tmp/source/
COPY openceres /tmp/source/openceres
COPY dags /tmp/source/dags
COPY plugins /tmp/source/plugins
COPY sql /tmp/source/sql
RUN pip install --no-cache-dir --constraint /tmp/constraints.txt "/tmp/source[cluster,fab]" \
    && rm -r /tmp/source /tmp/constraints.txt

ENV OPENCERES_HOME=/var/lib/openceres
RUN useradd --create-home --uid 1000 openceres \
    && install --directory --owner openceres --group openceres "$OPENCERES_HOME" "$OPENCERES_HOME/airflow" \
        "$OPENCERES_HOME/airflow/logs"
USER 1000
WORKDIR /var/lib/openceres

# Chromium leaves orphans, which only an init process reaps.
ENTRYPOINT ["tini", "--", "openceres"]
CMD ["--help"]

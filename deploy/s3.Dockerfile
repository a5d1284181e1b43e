# MinIO no longer publishes images, so this holds conda-forge's build, which the tests run against too.
FROM mambaorg/micromamba:2
RUN micromamba install --yes --name base --channel conda-forge minio-server && micromamba clean --all --yes

USER root
RUN install --directory --owner "$MAMBA_USER" /data
USER $MAMBA_USER

ENV MINIO_BROWSER=off MINIO_UPDATE=off
CMD ["minio", "server", "/data", "--address", ":9000"]

import os
import secrets

import pytest

from tests.support.s3 import MinioServer


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with MinioServer(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture
def on_s3(minio, monkeypatch, tmp_path):
    # The machine's own keys and role stay out of the tests.
    for name in [name for name in os.environ if name.startswith(("AWS_", "MINIO_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
    for name, value in minio.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("OPENCERES_STORE", f"s3://b{secrets.token_hex(4)}/a/prefix")

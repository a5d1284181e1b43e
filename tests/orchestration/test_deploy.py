"""deploy/, as far as it can be checked without a Docker engine. tests/cluster runs its topology."""

import subprocess

import pytest

from tests.support.compose import DEPLOY, compose_config, copy_deploy


def test_no_password_has_a_default(tmp_path):
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        compose_config(copy_deploy(tmp_path, with_secrets=False))
    assert "run ./write-env" in refusal.value.stderr


def test_secrets_are_fresh_private_and_never_replaced(tmp_path):
    first, second = (copy_deploy(tmp_path / name) / ".env" for name in "ab")
    lines = first.read_text().splitlines()
    assert not set(lines) & set(second.read_text().splitlines())
    assert first.stat().st_mode & 0o077 == 0
    assert subprocess.run([first.with_name("write-env")], capture_output=True).returncode == 1
    assert first.read_text().splitlines() == lines


def test_the_compose_file_is_valid_and_publishes_only_the_ui_on_loopback(tmp_path):
    services = compose_config(copy_deploy(tmp_path))
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert published == [("api-server", "127.0.0.1")]
    assert services["worker"]["deploy"]["replicas"] == 2


def test_the_image_is_built_from_files_that_exist():
    lines = (DEPLOY / "Dockerfile").read_text().splitlines()
    copied = [source for line in lines if line.startswith("COPY") for source in line.split()[1:-1]]
    assert len(copied) > 4
    assert [source for source in copied if not (DEPLOY.parent / source).exists()] == []

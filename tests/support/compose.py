"""Reading deploy/compose.yaml as Compose itself does."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

DEPLOY = Path(__file__).parents[2] / "deploy"


def copy_deploy(folder, with_secrets=True, **settings):
    copy = shutil.copytree(DEPLOY, folder / "deploy", ignore=shutil.ignore_patterns(".env", "sites", "inputs", "dags"))
    if with_secrets:
        subprocess.run([copy / "write-env"], check=True, capture_output=True)
        with (copy / ".env").open("a") as file:
            file.writelines(f"{name}={value}\n" for name, value in settings.items())
    return copy


def compose_config(folder):
    """The services, with anchors and variables resolved."""
    command = [*_compose(), "--file", folder / "compose.yaml", "config", "--format", "json"]
    environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    result = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    return json.loads(result.stdout)["services"]


def _compose():
    if shutil.which("docker-compose"):
        return ["docker-compose"]
    if shutil.which("docker") and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode:
        return ["docker", "compose"]
    pytest.skip("Docker Compose is not installed")

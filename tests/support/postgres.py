"""A real PostgreSQL server on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.airflow import wait_for


@contextmanager
def postgres_server(port, login, password, log):
    """With a database named like the login. PostgreSQL refuses root, and another user cannot enter pytest's folder."""
    if not (initdb := shutil.which("initdb")):
        pytest.skip("PostgreSQL: `initdb` (conda-forge's postgresql) is not on PATH")
    programs, user = Path(initdb).resolve().parent, "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="openceres-postgres-") as folder, log.open("wb") as output:
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
        how = {"user": user, "cwd": folder, "stdout": output, "stderr": subprocess.STDOUT}
        how["env"] = os.environ | {"PGPASSWORD": password}
        layout = ["--pgdata", "data", "--encoding", "UTF8", "--no-locale", "--no-sync"]
        access = ["--username", login, "--pwfile", "password", "--auth", "scram-sha-256"]
        subprocess.run([programs / "initdb", *layout, *access], check=True, **how)
        address = ["-h", "127.0.0.1", "-p", str(port)]
        with subprocess.Popen([programs / "postgres", "-D", "data", "-k", "", *address], **how) as server:
            try:
                create = [programs / "createdb", *address, "--username", login, login]
                wait_for(lambda: subprocess.run(create, **how).returncode == 0, "PostgreSQL", 60)
                yield f"postgres://{login}:{password}@127.0.0.1:{port}/{login}"
            finally:
                server.send_signal(signal.SIGINT)

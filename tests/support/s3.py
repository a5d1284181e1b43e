"""A real MinIO server on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class MinioServer:
    """`environment` points OpenCeres at it. It can be stopped and started again on the same data and port."""

    def __init__(self, folder):
        if not shutil.which("minio"):
            pytest.skip("the S3 store: `minio` (conda-forge's minio-server) is not on PATH")
        self._folder = folder
        self._address = f"127.0.0.1:{free_port()}"
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://{self._address}",
            "AWS_ENDPOINT_URL_S3": f"http://{self._address}",
            "AWS_ACCESS_KEY_ID": "tests",
            "AWS_SECRET_ACCESS_KEY": secrets.token_hex(12),
        }

    def start(self):
        settings = {
            "MINIO_ROOT_USER": self.environment["AWS_ACCESS_KEY_ID"],
            "MINIO_ROOT_PASSWORD": self.environment["AWS_SECRET_ACCESS_KEY"],
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
        }
        command = ["minio", "server", self._folder / "data", "--certs-dir", self._folder / "certs", "--quiet"]
        self._process = subprocess.Popen(
            [*command, "--address", self._address], env=os.environ | settings, stdout=subprocess.DEVNULL
        )
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and self._process.poll() is None:
            with suppress(OSError), urllib.request.urlopen(f"http://{self._address}/minio/health/cluster", timeout=5):
                return self
            time.sleep(0.1)
        self.stop()
        raise RuntimeError("MinIO did not start")

    def stop(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

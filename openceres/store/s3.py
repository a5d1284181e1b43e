"""A store on any S3 service."""

import hashlib
import io
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import certifi
import urllib3
from minio import Minio
from minio.credentials.providers import AWSConfigProvider, ChainedProvider, EnvAWSProvider, EnvMinioProvider
from minio.error import MinioException, S3Error

from openceres.errors import InputError
from openceres.store.base import Entry, MissingObjectError, Store, StoreError, as_utc, utc_now

_CACHE_SECONDS = 24 * 3600
_SWEEP_SECONDS = 3600
_BAD_SETTINGS = frozenset({"AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidBucketName"})


class S3Store(Store):
    """`cache` is a folder for downloaded objects. It may be deleted between runs."""

    def __init__(self, address: str, cache: Path) -> None:
        self._address = address
        self._bucket, _, prefix = address.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix.strip('/')}/" if prefix.strip("/") else ""
        self._cache = cache
        self._swept_at = 0.0
        self._http = urllib3.PoolManager(
            timeout=urllib3.Timeout(connect=5, read=120),
            retries=urllib3.Retry(total=4, backoff_factor=0.3, status_forcelist=(500, 502, 503, 504)),
            ca_certs=_setting("AWS_CA_BUNDLE", "SSL_CERT_FILE") or certifi.where(),
        )
        url = _setting("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL") or "https://s3.amazonaws.com"
        endpoint = urlsplit(url if "://" in url else f"https://{url}")
        self._host = endpoint.netloc.rpartition("@")[2]
        credentials = ChainedProvider([EnvAWSProvider(), EnvMinioProvider(), AWSConfigProvider()])
        try:
            credentials.retrieve()
        except ValueError:
            raise InputError(
                f"The store {self} needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            ) from None
        with self._explained(""):
            self._client = Minio(
                self._host,
                secure=endpoint.scheme == "https",
                region=_setting("AWS_REGION", "AWS_DEFAULT_REGION"),
                credentials=credentials,
                http_client=self._http,
            )

    def __str__(self) -> str:
        return self._address

    def read(self, key: str, start: int = 0, length: int | None = None) -> bytes:
        with self._explained(key), self._download(key, start, length) as response:
            return response.read()

    def local_copy(self, key: str) -> Path:
        with self._explained(key):
            cached = self._cached(key, self._client.stat_object(self._bucket, self._prefix + key).etag)
            if cached.exists():
                cached.touch()
                return cached
            with self._download(key) as response:
                # The object may have been replaced since the look-up.
                cached = self._cached(key, response.headers.get("etag"))
                draft = cached.with_name(uuid.uuid4().hex)
                with draft.open("wb") as file:
                    shutil.copyfileobj(response, file)
            return draft.replace(cached)

    def write(self, key: str, data: bytes) -> None:
        with self._explained(key):
            self._client.put_object(self._bucket, self._prefix + key, io.BytesIO(data), len(data))

    def create(self, key: str, data: bytes) -> bool:
        # The client's own put cannot send a condition, but a presigned one can.
        with self._explained(key):
            url = self._client.presigned_put_object(self._bucket, self._prefix + key, timedelta(minutes=15))
            response = self._http.request("PUT", url, body=data, headers={"If-None-Match": "*"})
        if response.status == 412:
            # A retry meets its own first attempt when only the reply was lost.
            return self.read(key) == data
        if response.status not in (200, 409):
            raise StoreError(
                f"The store {self} answered a conditional write with HTTP {response.status}. "
                "Check the right to write, and that the service supports If-None-Match on PUT."
            )
        return response.status == 200

    def move_in(self, key: str, file: Path) -> None:
        with self._explained(key):
            written = self._client.fput_object(self._bucket, self._prefix + key, str(file))
        shutil.move(file, self._cached(key, written.etag))

    def entries(self, folder: str, recursive: bool = True) -> list[Entry]:
        with self._explained(folder):
            objects = list(self._client.list_objects(self._bucket, f"{self._prefix}{folder}/", recursive))
        return sorted(
            Entry(str(found.object_name).removeprefix(self._prefix), as_utc(found.last_modified or utc_now()))
            for found in objects
            if not found.is_dir
        )

    def delete(self, key: str) -> None:
        with self._explained(key):
            self._client.remove_object(self._bucket, self._prefix + key)

    def check_format(self, writing: bool = False) -> None:
        with self._explained(""):
            if writing and not self._client.bucket_exists(self._bucket):
                try:
                    self._client.make_bucket(self._bucket)
                except S3Error as error:
                    if error.code != "BucketAlreadyOwnedByYou":
                        raise
        super().check_format(writing)

    @contextmanager
    def _download(self, key: str, start: int = 0, length: int | None = None) -> Iterator[urllib3.BaseHTTPResponse]:
        response = self._client.get_object(self._bucket, self._prefix + key, start, length or 0)
        try:
            yield response
        finally:
            response.close()
            response.release_conn()

    def _cached(self, key: str, etag: str | None) -> Path:
        self._cache.mkdir(parents=True, exist_ok=True)
        if (now := time.time()) - self._swept_at > _SWEEP_SECONDS:
            self._swept_at = now
            for file in self._cache.iterdir():
                with suppress(FileNotFoundError):
                    if now - file.stat().st_mtime > _CACHE_SECONDS:
                        file.unlink()
        identity = "\n".join([self._address, key, (etag or "").strip('"')])
        return self._cache / f"o{hashlib.sha256(identity.encode()).hexdigest()[:32]}{Path(key).suffix}"

    @contextmanager
    def _explained(self, key: str) -> Iterator[None]:
        """Messages leave out the client's own text where it could hold a presigned URL."""
        try:
            yield
        except S3Error as error:
            if error.code == "NoSuchKey":
                raise MissingObjectError(key) from None
            if error.code == "NoSuchBucket":
                raise MissingObjectError(f"bucket {self._bucket}") from None
            kind = InputError if error.code in _BAD_SETTINGS else StoreError
            raise kind(
                f"The store {self} refused a request: {error.code} ({error.message}). "
                "Check the credentials, their rights on the bucket, and its free space."
            ) from None
        except (urllib3.exceptions.HTTPError, MinioException) as error:
            cause = type(getattr(error, "reason", None) or error).__name__
            raise StoreError(
                f"The store {self} at {self._host} cannot be reached ({cause}). "
                "Check the service and AWS_ENDPOINT_URL, then run again. Nothing published was lost."
            ) from None
        except ValueError as error:
            raise InputError(f"OPENCERES_STORE={self} at {self._host} cannot be used: {error}.") from None


def _setting(*names: str) -> str | None:
    return next(filter(None, map(os.environ.get, names)), None)

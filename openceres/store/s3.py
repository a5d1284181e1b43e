"""A store on any S3 service."""

import hashlib
import io
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from xml.etree.ElementTree import ParseError

import certifi
import urllib3
from minio import Minio
from minio.error import MinioException, S3Error
from minio.helpers import ObjectWriteResult

from openceres.errors import InputError
from openceres.store.base import Entry, MissingObjectError, Store, StoreError, as_utc, utc_now
from openceres.store.s3_credentials import CurrentCredentials

_CACHE_SECONDS = 24 * 3600
_SWEEP_SECONDS = 3600
_BAD_SETTINGS = frozenset({"AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidBucketName"})
_UPLOAD_ATTEMPTS = 3
# Every request here may be repeated, the POSTs of an upload in parts too.
_RETRY = urllib3.Retry(total=4, backoff_factor=0.3, status_forcelist=(500, 502, 503, 504), allowed_methods=None)
# 409 says only that another write of the key is under way, and that may be this request's own earlier attempt.
_RETRY_CONFLICTS = _RETRY.new(status_forcelist=(409, *_RETRY.status_forcelist), raise_on_status=False)


class _Connections(urllib3.PoolManager):
    def urlopen(self, method: str, url: str, redirect: bool = True, **options: Any) -> urllib3.BaseHTTPResponse:  # type: ignore[override]
        """S3 sends its 200 before it joins an upload's parts. A failure shows only in the body, which minio ignores."""
        response = super().urlopen(method, url, redirect, **options)
        joins_parts = method == "POST" and "uploadId=" in url
        if joins_parts and response.status == 200 and b"</CompleteMultipartUploadResult>" not in response.data:
            response.status = 500
        return response


class S3Store(Store):
    """`cache` is a folder for downloaded objects. It may be deleted between runs."""

    def __init__(self, address: str, cache: Path) -> None:
        self._address = address
        self._bucket, _, prefix = address.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix.strip('/')}/" if prefix.strip("/") else ""
        self._cache = cache
        self._swept_at = 0.0
        self._http = _Connections(
            timeout=urllib3.Timeout(connect=5, read=120),
            retries=_RETRY,
            ca_certs=_setting("AWS_CA_BUNDLE", "SSL_CERT_FILE") or certifi.where(),
        )
        url = _setting("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL") or "https://s3.amazonaws.com"
        endpoint = urlsplit(url if "://" in url else f"https://{url}")
        if endpoint.path.strip("/") or endpoint.query:
            raise InputError(
                "AWS_ENDPOINT_URL has a path, which the S3 client cannot use. Give only the scheme, host and port, "
                "and name the bucket and prefix in OPENCERES_STORE."
            )
        self._host = endpoint.netloc.rpartition("@")[2]
        self._secure = endpoint.scheme == "https"

    def __str__(self) -> str:
        return self._address

    @cached_property
    def _client(self) -> Minio:
        new = partial(Minio, self._host, secure=self._secure, credentials=CurrentCredentials(), http_client=self._http)
        client = new(region=_setting("AWS_REGION", "AWS_DEFAULT_REGION"))
        try:
            # To sign, the client looks up a region that is not set. Rights on a prefix do not allow that.
            client.presigned_get_object(self._bucket, "any")
        except S3Error as error:
            if error.code == "AccessDenied":
                return new(region="us-east-1")
        return client

    def read(self, key: str, start: int = 0, length: int | None = None) -> bytes:
        with self._reading(key), self._download(key, start, length) as response:
            return response.read()

    def local_copy(self, key: str) -> Path:
        with self._reading(key):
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

    def checked_copy(self, key: str, is_whole: Callable[[Path], bool]) -> Path | None:
        if is_whole(cached := self.local_copy(key)):
            return cached
        # The damage may be in the cache alone.
        cached.unlink(missing_ok=True)
        return super().checked_copy(key, is_whole)

    def write(self, key: str, data: bytes) -> None:
        self._upload(
            key, lambda: self._client.put_object(self._bucket, self._prefix + key, io.BytesIO(data), len(data))
        )

    def create(self, key: str, data: bytes) -> bool:
        # The client's own put cannot send a condition, but a presigned one can.
        with self._explained(key):
            url = self._client.presigned_put_object(self._bucket, self._prefix + key, timedelta(minutes=15))
            put = self._http.request("PUT", url, body=data, headers={"If-None-Match": "*"}, retries=_RETRY_CONFLICTS)
        if put.status == 200:
            return True
        # A retry may meet its own first attempt. Only another's content under the key shows that this write lost.
        with suppress(MissingObjectError):
            return self.read(key) == data
        raise StoreError(
            f"The store {self} answered the conditional write of {key} with HTTP {put.status}. Run again. If it "
            "happens again, check the right to write, and that the service supports If-None-Match on PUT."
        )

    def move_in(self, key: str, file: Path) -> None:
        written = self._upload(key, lambda: self._client.fput_object(self._bucket, self._prefix + key, str(file)))
        shutil.move(file, self._cached(key, written.etag))

    def entries(self, folder: str, recursive: bool = True) -> list[Entry]:
        with self._explained(folder):
            objects = list(self._client.list_objects(self._bucket, f"{self._prefix}{folder}/", recursive))
        return sorted(
            Entry(
                str(found.object_name).removeprefix(self._prefix),
                as_utc(found.last_modified or utc_now()),
                found.size or 0,
            )
            for found in objects
            if not found.is_dir
        )

    def delete(self, key: str) -> None:
        with self._explained(key):
            self._client.remove_object(self._bucket, self._prefix + key)

    def prepare_to_write(self) -> None:
        with self._explained(""):
            try:
                if not self._client.bucket_exists(self._bucket):
                    self._client.make_bucket(self._bucket)
            except S3Error as error:
                # Rights on a prefix allow no question about the whole bucket.
                if error.code not in ("BucketAlreadyOwnedByYou", "AccessDenied"):
                    raise
        super().prepare_to_write()

    def _upload(self, key: str, put: Callable[[], ObjectWriteResult]) -> ObjectWriteResult:
        """An upload whose parts were not joined, or whose reply to that was lost, starts over."""
        with self._explained(key):
            for _ in range(_UPLOAD_ATTEMPTS - 1):
                with suppress(MinioException, ParseError):
                    return put()
            return put()

    @contextmanager
    def _reading(self, key: str) -> Iterator[None]:
        """Amazon S3 answers AccessDenied for a missing key, unless the caller may list the whole bucket."""
        with self._explained(key):
            try:
                yield
            except S3Error as error:
                name = self._prefix + key
                if error.code == "AccessDenied" and name not in (
                    found.object_name for found in self._client.list_objects(self._bucket, name)
                ):
                    raise MissingObjectError(key) from None
                raise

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
                "Check the credentials, their rights on the bucket, its free space, and AWS_REGION."
            ) from None
        except (urllib3.exceptions.HTTPError, MinioException, ParseError) as error:
            cause = type(getattr(error, "reason", None) or error).__name__
            raise StoreError(
                f"The store {self} at {self._host} cannot be reached ({cause}). "
                "Check the service and AWS_ENDPOINT_URL, then run again. Nothing published was lost."
            ) from None
        except ValueError as error:
            raise InputError(f"OPENCERES_STORE={self} at {self._host} cannot be used: {error}.") from None


def _setting(*names: str) -> str | None:
    return next(filter(None, map(os.environ.get, names)), None)

"""Faults, keys and rights, against MinIO."""

import json
import os
import secrets
from datetime import UTC, datetime, timedelta

import pytest
import urllib3
from minio import Minio, MinioAdmin
from minio.credentials import AssumeRoleProvider, StaticProvider

from openceres.errors import InputError
from openceres.pipeline.upkeep import remove_site, rename_site
from openceres.site.home import Home
from openceres.store.base import MissingObjectError, StoreError
from openceres.store.versions import list_versions
from tests.support import library
from tests.support.catalogues import publish
from tests.support.s3_proxy import FaultyProxy, LoopbackService, error_reply

pytestmark = pytest.mark.slow

IN_PARTS = bytes(range(256)) * 21_000
FAILED_LATE = error_reply(200, "InternalError")
CONFLICT = error_reply(409, "ConditionalRequestConflict")
BUSY = error_reply(503, "SlowDown")


@pytest.fixture
def proxy(on_s3, minio, monkeypatch):
    monkeypatch.setattr(urllib3.Retry, "sleep", lambda *_: None)
    with FaultyProxy(minio.environment["AWS_ENDPOINT_URL"]) as proxy:
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", proxy.url)
        yield proxy
    assert not proxy.waiting_faults


@pytest.fixture
def store(proxy, home):
    home.store.prepare_to_write()
    return home.store


@pytest.mark.parametrize(
    ("step", "reply", "carried_out"),
    [
        ("uploadId=", FAILED_LATE, False),
        ("uploadId=", (200, {"Content-Type": "application/xml"}, b"<?xml version='1.0'?>\n  "), False),
        ("uploadId=", BUSY, False),
        ("uploadId=", BUSY, True),
        ("?uploads", BUSY, False),
    ],
    ids=["error with status 200", "reply that breaks off", "503", "503 after the work was done", "503 at the start"],
)
def test_an_upload_in_parts_outlasts_a_fault(store, proxy, tmp_path, step, reply, carried_out):
    proxy.spoil("POST", step, reply, times=3 if reply is BUSY and not carried_out else 1, carried_out=carried_out)
    (tmp_path / "file").write_bytes(IN_PARTS)
    store.move_in("large", tmp_path / "file")
    assert store.read("large") == IN_PARTS


def test_an_upload_whose_parts_are_never_joined_fails(store, proxy):
    proxy.spoil("POST", "uploadId=", FAILED_LATE, times=3)
    with pytest.raises(StoreError, match="InternalError"):
        store.write("large", IN_PARTS)


@pytest.mark.parametrize("conflicts", [0, 1, 4])
def test_a_conditional_write_knows_its_own_earlier_attempt(store, proxy, conflicts):
    proxy.spoil("PUT", "/key", BUSY, carried_out=True)
    proxy.spoil("PUT", "/key", CONFLICT, times=conflicts)
    assert store.create("key", b"mine")
    assert not store.create("key", b"another's")


def test_a_conflict_that_stays_undecided_is_not_taken_for_a_lost_race(store, proxy):
    proxy.spoil("PUT", "/key", CONFLICT, times=5)
    with pytest.raises(StoreError, match="key with HTTP 409"):
        store.create("key", b"mine")


def test_a_run_that_meets_its_own_manifest_keeps_the_files(proxy, home, folder, tmp_path):
    proxy.spoil("PUT", "/published/", CONFLICT, carried_out=True)
    library.run(home, folder, method="colon")
    assert [version.number for version in list_versions(home.store, "books")] == [1]
    assert library.current_facts(Home.locate(tmp_path / "other")) == library.expected_facts(range(8))


class Accounts:
    """Makes the store's bucket, and users who may touch nothing but its prefix."""

    def __init__(self, environment):
        self.url = environment["AWS_ENDPOINT_URL"]
        root = StaticProvider(environment["AWS_ACCESS_KEY_ID"], environment["AWS_SECRET_ACCESS_KEY"])
        host = self.url.removeprefix("http://")
        self.bucket, _, prefix = os.environ["OPENCERES_STORE"].removeprefix("s3://").partition("/")
        Minio(host, credentials=root, secure=False).make_bucket(self.bucket)
        self.admin = MinioAdmin(endpoint=host, credentials=root, secure=False)
        on_objects = ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"]
        in_prefix = {"StringLike": {"s3:prefix": f"{prefix}/*"}}
        rights = [
            {"Action": on_objects, "Resource": f"arn:aws:s3:::{self.bucket}/{prefix}/*"},
            {"Action": "s3:ListBucket", "Resource": f"arn:aws:s3:::{self.bucket}", "Condition": in_prefix},
        ]
        statements = [{"Effect": "Allow", **right} for right in rights]
        self.admin.policy_add(self.bucket, policy={"Version": "2012-10-17", "Statement": statements})

    def new_keys(self):
        keys = secrets.token_hex(6), secrets.token_hex(12)
        self.admin.user_add(*keys)
        self.admin.policy_set(self.bucket, user=keys[0])
        return keys


@pytest.fixture
def accounts(on_s3, minio, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    return Accounts(minio.environment)


def save_keys(keys, folder):
    (folder / "credentials").write_text("[default]\naws_access_key_id={}\naws_secret_access_key={}\n".format(*keys))


def test_rights_on_the_prefix_are_enough(accounts, proxy, home, folder, tmp_path):
    save_keys(accounts.new_keys(), tmp_path)
    # As Amazon S3 does to such a user.
    proxy.spoil("GET", "?location", error_reply(403, "AccessDenied"))
    proxy.hides_missing_keys = True
    library.run(home, folder, method="colon")
    assert library.current_facts(home) == library.expected_facts(range(8))
    with pytest.raises(MissingObjectError):
        home.store.local_copy("absent")


def test_a_store_outside_the_rights_is_not_taken_for_an_empty_one(accounts, home, tmp_path, monkeypatch):
    save_keys(accounts.new_keys(), tmp_path)
    monkeypatch.setenv("OPENCERES_STORE", f"s3://{accounts.bucket}/other")
    with pytest.raises(InputError, match="AccessDenied"):
        home.store.format_mark()


def test_rotated_keys_are_read_again(accounts, home, tmp_path):
    save_keys(old := accounts.new_keys(), tmp_path)
    home.store.write("key", b"kept")
    save_keys(accounts.new_keys(), tmp_path)
    accounts.admin.user_remove(old[0])
    assert home.store.read("key") == b"kept"


@pytest.mark.parametrize("variable", ["AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_CONTAINER_CREDENTIALS_FULL_URI"])
def test_a_role_gives_keys_and_new_ones_when_they_expire(accounts, home, monkeypatch, variable):
    user, lasts = accounts.new_keys(), timedelta(0)

    def answer(request):
        if request.path.endswith(("/token", "/security-credentials/")):
            return 200, {}, b"name"
        keys = AssumeRoleProvider(sts_endpoint=accounts.url, access_key=user[0], secret_key=user[1]).retrieve()
        given = {"AccessKeyId": keys.access_key, "SecretAccessKey": keys.secret_key, "Token": keys.session_token}
        return 200, {}, json.dumps(given | {"Expiration": f"{datetime.now(UTC) + lasts:%FT%TZ}"}).encode()

    with LoopbackService(answer) as metadata:
        monkeypatch.setenv(variable, metadata.url)
        home.store.write("key", b"kept")
        accounts.admin.user_remove(user[0])
        user, lasts = accounts.new_keys(), timedelta(hours=1)
        assert home.store.read("key") == b"kept"
    assert home.store.create("other", b"needs no new keys")


def test_a_machine_without_its_role_says_so(accounts, home, monkeypatch):
    with LoopbackService(lambda _: (404, {}, b"")) as metadata:
        monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.url)
        with pytest.raises(StoreError, match="role gave no credentials"):
            home.store.format_mark()


def test_without_keys_or_a_role_the_settings_are_named(accounts, home):
    with pytest.raises(InputError, match="needs credentials"):
        home.store.format_mark()


def test_a_site_can_be_renamed_and_removed(on_s3, tmp_path):
    here, there = Home(tmp_path / "here"), Home(tmp_path / "there")
    publish(here, "old", {"k": ("Kettle", {"Price": "$4"})})
    before = library.rows(there)
    rename_site(here, "old", "new")
    assert library.rows(there) == [row | {"site": "new"} for row in before]
    remove_site(here, "new")
    assert library.rows(there) == here.store.entries("sites") == here.store.entries("published") == []

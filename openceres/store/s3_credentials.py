"""Where the keys for S3 come from: the environment, the credentials file, or the machine's role."""

import configparser
import os
from contextlib import suppress

import urllib3
from minio.credentials.credentials import Credentials
from minio.credentials.providers import AWSConfigProvider, EnvAWSProvider, EnvMinioProvider, IamAwsProvider, Provider

from openceres.errors import InputError
from openceres.store.base import StoreError

# EKS and ECS set these for a workload that has a role.
_WORKLOAD_ROLE = (
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
)
_INSTANCE_ROLE = "AWS_EC2_METADATA_SERVICE_ENDPOINT"


class CurrentCredentials(Provider):
    """Looks for keys at each request. The client's own chain keeps the first that it found, even after a rotation."""

    def __init__(self) -> None:
        self._role = _role()

    def retrieve(self) -> Credentials:
        for source in (EnvAWSProvider(), EnvMinioProvider(), AWSConfigProvider()):
            with suppress(ValueError, configparser.Error):
                return source.retrieve()
        if not self._role:
            raise InputError(
                "The S3 store needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, check "
                f"~/.aws/credentials, or set {_INSTANCE_ROLE} to use an EC2 instance's role."
            )
        try:
            return self._role.retrieve()
        except (ValueError, KeyError, OSError, urllib3.exceptions.HTTPError) as error:
            raise StoreError(
                f"This machine's role gave no credentials for the S3 store ({type(error).__name__}). "
                "Check that a role is attached, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            ) from None


def _role() -> Provider | None:
    """No metadata service is asked unless the environment names one."""
    http = urllib3.PoolManager(timeout=5, retries=urllib3.Retry(2, backoff_factor=0.2, status_forcelist=(500, 503)))
    if any(map(os.environ.get, _WORKLOAD_ROLE)):
        return IamAwsProvider(http_client=http)
    if endpoint := os.environ.get(_INSTANCE_ROLE):
        return IamAwsProvider(custom_endpoint=endpoint.rstrip("/"), http_client=http)
    return None

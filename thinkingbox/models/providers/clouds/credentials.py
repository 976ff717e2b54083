"""Fetches each cloud's usual credentials through that cloud's own library. Every function here may block."""

import logging
import math
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC
from typing import Any, Literal

from thinkingbox.base.extras import require_extra

CloudName = Literal["aws", "google", "azure"]


@dataclass(frozen=True)
class Credential:
    token: str = field(repr=False)
    """An API key, a bearer token, or the token of an AWS session. It is empty if there is none."""
    expires: float = field(default=math.inf, compare=False)
    """The time of expiry, in seconds since the epoch."""
    aws_key: tuple[str, str] | None = field(default=None, repr=False)
    """The id and the secret that sign a request."""


@dataclass(frozen=True)
class CredentialChain:
    """One cloud's list of places where credentials may be, and what to tell a user who has none."""

    name: str
    module: str
    fetch: Callable[[str], Credential]
    """Returns the credential for an address. It reads the whole chain each time, so it sees a new sign-in."""
    remedy: str


def _from_aws(url: str) -> Credential:
    import botocore.session

    found = botocore.session.Session().get_credentials()
    if found is None:
        raise LookupError("None were found")
    frozen = found.get_frozen_credentials()
    expiry = getattr(found, "_expiry_time", None)  # Only temporary credentials have one, and botocore keeps it private.
    expires = expiry.timestamp() if expiry else math.inf
    return Credential(frozen.token or "", expires, (frozen.access_key, frozen.secret_key))


def google_default() -> tuple[Any, str | None]:
    """Return the application default credentials, and their project."""
    import google.auth

    warnings.filterwarnings("ignore", "Your application has authenticated using end user credentials")
    found, project = google.auth.default(scopes=["https://www.googleapis.com/auth/cloud-platform"])
    return found, project or getattr(found, "quota_project_id", None)


def _from_google(url: str) -> Credential:
    from google.auth.transport.requests import Request

    found, _ = google_default()
    found.refresh(Request())
    return Credential(found.token, found.expiry.replace(tzinfo=UTC).timestamp() if found.expiry else math.inf)


def _from_azure(url: str) -> Credential:
    from azure.identity import DefaultAzureCredential

    logger = logging.getLogger("azure.identity")
    if not logger.handlers:  # Without a handler, the library would print each error a second time.
        logger.addHandler(logging.NullHandler())
    is_foundry = url.endswith("/anthropic") or ".services.ai.azure." in url
    domain = "azure.us" if ".azure.us/" in url else "azure.com"
    with DefaultAzureCredential() as chain:
        found = chain.get_token(f"https://{'ai' if is_foundry else 'cognitiveservices'}.{domain}/.default")
    return Credential(found.token, found.expires_on)


CREDENTIAL_CHAINS: dict[CloudName, CredentialChain] = {
    "aws": CredentialChain("AWS", "boto3", _from_aws, "Run `aws sso login` or `aws configure`, or set AWS_PROFILE"),
    "google": CredentialChain(
        "Google Cloud",
        "google.auth",
        _from_google,
        "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS",
    ),
    "azure": CredentialChain(
        "Entra ID", "azure.identity", _from_azure, "Run `az login`, or set a service principal's variables"
    ),
}


def require_library(cloud: CloudName, purpose: str) -> None:
    """Check that a cloud's library is installed, and make it trust the certificates in `SSL_CERT_FILE`."""
    require_extra(cloud, purpose, CREDENTIAL_CHAINS[cloud].module)
    if certificates := os.environ.get("SSL_CERT_FILE"):  # The libraries read only REQUESTS_CA_BUNDLE.
        os.environ.setdefault("REQUESTS_CA_BUNDLE", certificates)

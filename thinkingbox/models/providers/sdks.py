"""Builds the official SDK's client for a provider, with one credential and nothing that is meant for another."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import httpx2

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.providers.catalog import Provider, provider_of
from thinkingbox.models.providers.clouds.addresses import aws_region, split_vertex_address
from thinkingbox.models.providers.clouds.credentials import Credential
from thinkingbox.models.providers.clouds.request_bodies import needs_older_api


def sdk_of(provider: Provider) -> Any:
    return import_module("anthropic" if provider.wire == "messages" else "openai")


def sdk_client(spec: ModelSpec, credential: Credential, headers: Mapping[str, str], http: httpx2.AsyncClient) -> Any:
    provider = provider_of(spec.name)
    if provider.wire == "messages" and provider.name not in ("bedrock", "vertex") and needs_older_api(spec.settings):
        headers = {"anthropic-version": "2023-06-01", **headers}
    options = {
        "base_url": spec.base_url,
        "default_headers": headers,
        "http_client": http,
        "max_retries": 0,
        "timeout": httpx2.Timeout(None, connect=10),
    }
    name, class_options = _class_and_options(provider, spec, credential)
    with _without_variables(_other_providers_variables(provider)):
        return getattr(sdk_of(provider), name)(**options | class_options)


def _class_and_options(provider: Provider, spec: ModelSpec, credential: Credential) -> tuple[str, dict[str, Any]]:
    # Local servers need no key. Given none, an SDK would refuse to start, or go looking for other credentials.
    token = credential.token or "none"
    url = spec.base_url or ""
    if provider.wire != "messages":
        return "AsyncOpenAI", {"api_key": token}
    if provider.cloud == "aws":
        options: dict[str, Any] = {"aws_region": aws_region(url, spec.name)}
        if credential.aws_key:
            options["aws_access_key"], options["aws_secret_key"] = credential.aws_key
            options["aws_session_token"] = credential.token or None
        else:
            options["api_key"] = token
        return "AsyncAnthropicBedrock" if provider.name == "bedrock" else "AsyncAnthropicBedrockMantle", options
    if provider.cloud == "google":
        root, project, region = split_vertex_address(url)
        options = {"base_url": root, "project_id": project, "region": region, "access_token": token}
        return "AsyncAnthropicVertex", options
    if provider.cloud == "azure":
        entra = {} if provider.key else {"azure_ad_token_provider": lambda: token}
        return "AsyncAnthropicFoundry", {"api_key": token, **entra}
    return "AsyncAnthropic", {"auth_token" if provider.key_variable == "ANTHROPIC_AUTH_TOKEN" else "api_key": token}


def _other_providers_variables(provider: Provider) -> list[str]:
    """Return the variables to hide from the SDK, which reads them whatever the address. They may hold credentials."""
    variables = ["AWS_BEARER_TOKEN_BEDROCK"]  # We pass this one ourselves, and a blank one would count as a key.
    if provider.key_variable != "OPENAI_API_KEY":
        variables += ["OPENAI_CUSTOM_HEADERS", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"]
    if provider.name != "anthropic":
        variables.append("ANTHROPIC_CUSTOM_HEADERS")
    return variables


@contextmanager
def _without_variables(variables: list[str]) -> Iterator[None]:
    values = {name: os.environ.pop(name) for name in variables if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(values)

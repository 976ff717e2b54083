"""The providers that a `provider/name` can name, with the address, variables and wire format of each."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.secret_detection import holds_key
from thinkingbox.models.providers.clouds.addresses import complete_address, default_address
from thinkingbox.models.providers.clouds.credentials import CREDENTIAL_CHAINS, CloudName, require_library


@dataclass(frozen=True)
class Provider:
    name: str
    wire: Literal["chat", "responses", "messages"]
    key_variables: tuple[str, ...]
    url_variable: str | None
    url: str | None
    needs_key: bool = True
    """Whether the provider needs a key at its default address. A server at another address may need none."""
    priced_as: str | None = None
    """The provider's id in `genai-prices`."""
    setting_paths: Mapping[str, str] = field(default_factory=dict)
    """The settings that this provider names differently from its wire format."""
    cloud: CloudName | None = None
    """The cloud whose usual credentials are used if there is no key."""

    @property
    def key_variable(self) -> str:
        """The first of the key variables that is set, or else the first of them."""
        return next((name for name in self.key_variables if os.environ.get(name, "").strip()), self.key_variables[0])

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    @property
    def credentials(self) -> str | None:
        """A description of the credentials in use, for messages, or None if there are none."""
        if self.key:
            return f"the key in {self.key_variable}"
        return f"your {CREDENTIAL_CHAINS[self.cloud].name} credentials" if self.cloud else None


PROVIDERS = {
    provider.name: provider
    for provider in [
        Provider(
            "openai",
            "responses",
            ("OPENAI_API_KEY",),
            "OPENAI_BASE_URL",
            "https://api.openai.com/v1",
            priced_as="openai",
        ),
        Provider(
            "anthropic",
            "messages",
            ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
            "ANTHROPIC_BASE_URL",
            "https://api.anthropic.com",
            priced_as="anthropic",
        ),
        Provider(
            "azure",
            "responses",
            ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
            "AZURE_OPENAI_ENDPOINT",
            None,
            priced_as="azure",
            cloud="azure",
        ),
        Provider(
            "foundry",
            "messages",
            ("ANTHROPIC_FOUNDRY_API_KEY",),
            "ANTHROPIC_FOUNDRY_BASE_URL",
            None,
            priced_as="anthropic",
            cloud="azure",
        ),
        Provider(
            "bedrock",
            "messages",
            ("AWS_BEARER_TOKEN_BEDROCK",),
            "ANTHROPIC_BEDROCK_BASE_URL",
            None,
            priced_as="aws",
            cloud="aws",
        ),
        Provider(
            "bedrock-mantle",
            "messages",
            ("AWS_BEARER_TOKEN_BEDROCK",),
            "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
            None,
            priced_as="aws",
            cloud="aws",
        ),
        Provider(
            "vertex",
            "messages",
            ("CLOUDSDK_AUTH_ACCESS_TOKEN",),
            "ANTHROPIC_VERTEX_BASE_URL",
            None,
            priced_as="google",
            cloud="google",
        ),
        Provider(
            "vertex-gemini", "chat", ("CLOUDSDK_AUTH_ACCESS_TOKEN",), None, None, priced_as="google", cloud="google"
        ),
        Provider(
            "gemini",
            "chat",
            ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
            None,
            "https://generativelanguage.googleapis.com/v1beta/openai",
            priced_as="google",
        ),
        Provider(
            "openrouter",
            "chat",
            ("OPENROUTER_API_KEY",),
            "OPENROUTER_BASE_URL",
            "https://openrouter.ai/api/v1",
            priced_as="openrouter",
            setting_paths={"reasoning_effort": "reasoning.effort"},
        ),
        Provider("ollama", "chat", ("OLLAMA_API_KEY",), "OLLAMA_HOST", "http://localhost:11434/v1", needs_key=False),
        Provider("vllm", "chat", ("VLLM_API_KEY",), "VLLM_BASE_URL", "http://localhost:8000/v1", needs_key=False),
        Provider("openai-compatible", "chat", ("OPENAI_API_KEY",), "OPENAI_BASE_URL", None, needs_key=False),
    ]
}


def provider_of(model: str) -> Provider:
    """Return the provider of a model named `provider/name`, or raise `InputError` with a suggestion."""
    if not model.isprintable():
        raise InputError(f"The model name {model!r} holds a character that cannot be printed.")
    provider, slash, name = model.partition("/")
    if not slash or not name.strip():
        families = {"gpt": "openai", "claude": "anthropic", "gemini": "gemini"}
        guess = families.get(provider.partition("-")[0], "openai-compatible")
        example = f"{provider}/NAME" if provider in PROVIDERS else f"{guess}/{provider or 'NAME'}"
        raise InputError(f"A model is spelled provider/name, and {model!r} is not. Did you mean {example}?")
    if provider not in PROVIDERS:
        raise InputError(unknown_name_message("provider", provider, PROVIDERS))
    if provider == "vertex" and "gemini" in name.lower():
        raise InputError(f"The provider vertex serves Claude. Did you mean vertex-gemini/{name}?")
    return PROVIDERS[provider]


def family_of(model: str) -> Literal["claude", "gemini", "gpt"] | None:
    """Return the model's family as far as its name shows it, whichever provider or gateway serves it."""
    provider, _, name = model.lower().partition("/")
    if provider == "vllm" or "distill" in name:  # An open model may be named after its teacher.
        return None
    if "claude" in name or provider in ("bedrock", "bedrock-mantle", "vertex", "foundry"):
        return "claude"
    if "gemini" in name or provider == "gemini":
        return "gemini"
    return "gpt" if re.search(r"(^|[/.])(gpt-(?!oss)|o\d(-|$))", name) else None


def base_url_of(provider: Provider, given: str | None, flag: str, model: str = "") -> str:
    """Return the provider's address in the form that its SDK needs.

    The address is `given` with `flag`, or comes from the environment, or is the provider's default.
    """
    source = flag
    url = given
    if url is None and provider.url_variable:
        source = provider.url_variable
        url = os.environ.get(provider.url_variable, "").strip() or None
    if url is None:
        url = default_address(provider.name, model)
    if url is None:
        if provider.url is None:
            raise InputError(
                f"{provider.name} needs {flag}, such as {_example_url(provider)}, or {provider.url_variable}."
            )
        return provider.url
    return _normalize_url(provider, url, source)


def _normalize_url(provider: Provider, url: str, source: str) -> str:
    """Check an address as people paste it, and add or remove parts of its path. `source` names it in errors."""
    if provider.name == "ollama" and "://" not in url:  # OLLAMA_HOST is a host, with or without a port.
        host = url if ":" in url else f"{url}:11434"
        url = f"http://{host}".replace("//:", "//localhost:")
    try:
        address = urlsplit(url)
        usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if holds_key(url) or "@" in url.partition("://")[2].partition("/")[0]:
        raise InputError(f"{source} is stored with the run, so it cannot hold a password. Set {provider.key_variable}.")
    if not usable or not url.isprintable() or " " in url:
        raise InputError(f"{source} must look like {_example_url(provider)}, and {url!r} does not.")
    if provider.name == "azure":  # The portal's addresses name a deployment and a version, which v1 does not need.
        return f"{address.scheme}://{address.netloc}{address.path.partition('/openai')[0].rstrip('/')}/openai/v1"
    if address.query or address.fragment:
        raise InputError(f"{source} must look like {_example_url(provider)}, with nothing after a ? or a #.")
    url = url.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses").removesuffix("/messages")
    if provider.cloud:
        return complete_address(provider.name, url)
    if provider.wire == "messages":
        return url.removesuffix("/v1")
    return f"{url}/v1" if provider.name in ("ollama", "vllm") and not urlsplit(url).path else url


def require_key(provider: Provider, base_url: str | None) -> None:
    """Check that a usable key is set if one is needed, or that the cloud's library is installed."""
    if not (provider.key.isascii() and provider.key.isprintable()):
        raise InputError(f"{provider.key_variable} holds a line break or another character that no key has.")
    if provider.cloud:
        if provider.name == "bedrock":  # Its streams are decoded by botocore.
            require_library("aws", "Bedrock")
        elif not provider.key:
            require_library(provider.cloud, f"With no {provider.key_variable}, {provider.name}")
    elif provider.needs_key and not provider.key and provider.url in (base_url, None):
        raise InputError(f"{provider.name} needs a key: set {provider.key_variable}, or put it in a file named .env.")


def _example_url(provider: Provider) -> str:
    if provider.cloud == "azure":
        return f"https://RESOURCE.{'openai' if provider.name == 'azure' else 'services.ai'}.azure.com"
    return "https://gateway.example.com" if provider.cloud else "http://localhost:8000/v1"

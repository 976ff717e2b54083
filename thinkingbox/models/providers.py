"""The providers that `-m provider/name` can name. Their SDKs are imported on use."""

import os
from contextlib import AbstractAsyncContextManager
from urllib.parse import urlsplit

from thinkingbox.errors import InputError, unknown
from thinkingbox.models.interface import Model
from thinkingbox.records.data import Json

PROVIDERS = ("openai-compatible",)


def model_settings(model: str, base_url: str | None) -> Json:
    """Check a model's spelling before anything is run."""
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("OPENAI_API_KEY holds a line break or another character that no key has.")
    if not model.isprintable():
        raise InputError(f"The model name {model!r} holds a character that cannot be printed.")
    provider, slash, name = model.partition("/")
    if not slash or not name.strip():
        example = f"{PROVIDERS[0]}/{'NAME' if provider in PROVIDERS or not provider else provider}"
        raise InputError(f"A model is spelled provider/name, and {model!r} is not. Did you mean {example}?")
    if provider not in PROVIDERS:
        raise InputError(unknown("provider", provider, PROVIDERS, f"Use {PROVIDERS[0]}/{name} with --base-url."))
    if base_url is None:
        raise InputError(f"{provider} needs --base-url, such as http://localhost:8000/v1.")
    try:
        address = urlsplit(base_url)
        usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not usable or not base_url.isprintable() or " " in base_url:
        raise InputError(f"--base-url must look like http://localhost:8000/v1, and {base_url!r} does not.")
    if address.password:
        raise InputError("--base-url is stored with the run, so it cannot hold a password. Set OPENAI_API_KEY.")
    return {"base_url": base_url.rstrip("/").removesuffix("/chat/completions")}


def open_model(
    model: str, settings: Json, max_retries: int, timeout: float | None
) -> AbstractAsyncContextManager[Model]:
    from thinkingbox.models.chat_completions import ChatCompletions

    return ChatCompletions(model.partition("/")[2], settings["base_url"], max_retries, timeout)

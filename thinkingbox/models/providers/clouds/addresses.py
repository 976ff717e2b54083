"""A cloud model's address. It holds the region and the project, so a run that stores it resumes in the same place."""

import os
import re
from urllib.parse import urlsplit

from thinkingbox.base.errors import InputError
from thinkingbox.models.providers.clouds.credentials import google_default, require_library
from thinkingbox.models.providers.clouds.token_renewal import one_line

_AWS_REGION = r"[a-z]{2,4}(?:-[a-z]+)+-\d+"
_VERTEX_PLACE = re.compile(r"(?P<root>.*)/projects/(?P<project>[^/]+)/locations/(?P<region>[^/]+)")


def own_address(provider: str, model: str) -> str | None:
    """Return the cloud's own address, as far as the environment says which that is."""
    if provider in ("bedrock", "bedrock-mantle"):
        region = aws_region("", model)
        if provider == "bedrock":
            return f"https://bedrock-runtime.{region}.amazonaws.com"
        return f"https://bedrock-mantle.{region}.api.aws/anthropic"
    if provider in ("vertex", "vertex-gemini"):
        region = _vertex_region(provider)
        if region in ("us", "eu"):
            return f"https://aiplatform.{region}.rep.googleapis.com/v1"
        return f"https://{'' if region == 'global' else f'{region}-'}aiplatform.googleapis.com/v1"
    if provider == "foundry" and (resource := _word_in("ANTHROPIC_FOUNDRY_RESOURCE")):
        return f"https://{resource}.services.ai.azure.com/anthropic"
    return None


def whole_address(provider: str, url: str) -> str:
    """Add what an address lacks, and take off what the portals and the docs show after it."""
    address = urlsplit(url)
    origin, host = f"{address.scheme}://{address.netloc}", address.hostname or ""
    if provider in ("vertex", "vertex-gemini"):
        if named := _VERTEX_PLACE.match(url):
            place = named[0]
        else:
            root = url if address.path else f"{url}/v1"
            in_host = re.fullmatch(r"(.+)-aiplatform\.googleapis\.com|aiplatform\.(.+)\.rep\.googleapis\.com", host)
            region = (in_host[1] or in_host[2]) if in_host else _vertex_region(provider)
            place = f"{root}/projects/{_vertex_project(provider)}/locations/{region}"
        return place if provider == "vertex" else f"{place}/endpoints/openapi"
    if provider != "bedrock" and (not address.path or host.endswith((".azure.com", ".api.aws"))):
        return f"{origin}/anthropic"
    return url.removesuffix("/v1")


def vertex_place(url: str) -> tuple[str, str, str]:
    """Split a whole address into the API's root, the project and the region."""
    place = _VERTEX_PLACE.match(url)
    if place is None:
        raise InputError(f"An address on Vertex holds /projects/PROJECT/locations/REGION, and {url} does not.")
    return place["root"], place["project"], place["region"]


def aws_region(url: str, model: str) -> str:
    """The region is in AWS's own address or in a model's ARN. For a gateway it comes from the environment."""
    in_host = re.search(rf"\.({_AWS_REGION})\.(vpce\.)?(amazonaws\.com|api\.aws)$", urlsplit(url).hostname or "")
    if named := in_host or re.search(rf"arn:[\w-]+:bedrock:({_AWS_REGION}):", model):
        return named[1]
    region = _word_in("AWS_REGION", "AWS_DEFAULT_REGION") or _region_of_profile()
    if not re.fullmatch(_AWS_REGION, region):
        raise InputError("Bedrock needs a region such as us-east-1: set AWS_REGION, or give your AWS profile one.")
    return region


def _region_of_profile() -> str:
    require_library("aws", "Bedrock")
    import botocore.exceptions
    import botocore.session

    try:
        return str(botocore.session.Session().get_config_variable("region") or "")
    except botocore.exceptions.BotoCoreError as error:
        raise InputError(f"Your AWS profile cannot be read ({one_line(error)}).") from error


def _vertex_region(provider: str) -> str:
    """Each maker's own variable comes first, as Claude and Gemini are often served in different regions."""
    variables = ["GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION"]
    return _word_in(*(reversed(variables) if provider == "vertex" else variables)) or "global"


def _vertex_project(provider: str) -> str:
    variables = ["GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID"]
    project = _word_in(*(reversed(variables) if provider == "vertex" else variables), pattern=r"\w[\w.:-]*")
    if project:
        return project
    require_library("google", "Vertex")
    problem = "Vertex needs a project: set GOOGLE_CLOUD_PROJECT."
    try:
        project = google_default()[1]
    except Exception as error:
        raise InputError(f"{problem} Your Google Cloud credentials name none ({one_line(error)}).") from error
    if not project:
        raise InputError(problem)
    return project


def _word_in(*variables: str, pattern: str = r"[A-Za-z0-9-]+") -> str | None:
    """Return the first value that is set. It becomes part of an address, so it must be a plain name."""
    for variable in variables:
        if value := os.environ.get(variable, "").strip():
            if not re.fullmatch(pattern, value, re.ASCII):
                raise InputError(f"{variable} must be a name alone, with no space or slash.")
            return value
    return None

"""Works out a cloud model's address. It includes the region and the project, so a run resumes in the same place."""

import os
import re
from urllib.parse import urlsplit

from thinkingbox.base.errors import InputError
from thinkingbox.models.providers.clouds.credentials import google_default, require_library
from thinkingbox.models.providers.clouds.token_renewal import error_summary

_AWS_REGION = r"[a-z]{2,4}(?:-[a-z]+)+-\d+"
_VERTEX_PLACE = re.compile(r"(?P<root>.*)/projects/(?P<project>[^/]+)/locations/(?P<region>[^/]+)")


def default_address(provider: str, model: str) -> str | None:
    """Return the cloud's public address, or None if the provider has none or the environment does not say which."""
    if provider in ("bedrock", "bedrock-mantle"):
        region = aws_region("", model)
        if provider == "bedrock":
            return f"https://bedrock-runtime.{region}.amazonaws.com"
        return f"https://bedrock-mantle.{region}.api.aws/anthropic"
    if provider in ("vertex", "vertex-gemini"):
        region = _vertex_region(provider)
        if region in ("us", "eu"):
            return f"https://aiplatform.{region}.rep.googleapis.com/v1"
        prefix = "" if region == "global" else f"{region}-"
        return f"https://{prefix}aiplatform.googleapis.com/v1"
    if provider != "foundry":
        return None
    resource = _name_from_variables("ANTHROPIC_FOUNDRY_RESOURCE")
    return f"https://{resource}.services.ai.azure.com/anthropic" if resource else None


def complete_address(provider: str, url: str) -> str:
    """Add the parts that an address lacks, and remove those that portals and docs show after it."""
    address = urlsplit(url)
    host = address.hostname or ""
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
        return f"{address.scheme}://{address.netloc}/anthropic"
    return url.removesuffix("/v1")


def split_vertex_address(url: str) -> tuple[str, str, str]:
    """Split a complete address into the API's root, the project and the region."""
    place = _VERTEX_PLACE.match(url)
    if place is None:
        raise InputError(f"An address on Vertex holds /projects/PROJECT/locations/REGION, and {url} does not.")
    return place["root"], place["project"], place["region"]


def aws_region(url: str, model: str) -> str:
    """Return the region in an AWS address or in a model's ARN. For a gateway, it comes from the environment."""
    in_host = re.search(rf"\.({_AWS_REGION})\.(vpce\.)?(amazonaws\.com|api\.aws)$", urlsplit(url).hostname or "")
    named = in_host or re.search(rf"arn:[\w-]+:bedrock:({_AWS_REGION}):", model)
    if named:
        return named[1]
    region = _name_from_variables("AWS_REGION", "AWS_DEFAULT_REGION") or _region_of_profile()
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
        raise InputError(f"Your AWS profile cannot be read ({error_summary(error)}).") from error


def _vertex_region(provider: str) -> str:
    """Return the region. The model maker's variable comes first, as Claude and Gemini often have different ones."""
    variables = ["GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION"]
    if provider == "vertex":
        variables.reverse()
    return _name_from_variables(*variables) or "global"


def _vertex_project(provider: str) -> str:
    variables = ["GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID"]
    if provider == "vertex":
        variables.reverse()
    project = _name_from_variables(*variables, pattern=r"\w[\w.:-]*")
    if project:
        return project
    require_library("google", "Vertex")
    problem = "Vertex needs a project: set GOOGLE_CLOUD_PROJECT."
    try:
        project = google_default()[1]
    except Exception as error:
        raise InputError(f"{problem} Your Google Cloud credentials name none ({error_summary(error)}).") from error
    if not project:
        raise InputError(problem)
    return project


def _name_from_variables(*variables: str, pattern: str = r"[A-Za-z0-9-]+") -> str | None:
    """Return the first value that is set. It becomes part of an address, so it must be a plain name."""
    for variable in variables:
        if value := os.environ.get(variable, "").strip():
            if not re.fullmatch(pattern, value, re.ASCII):
                raise InputError(f"{variable} must be a name alone, with no space or slash.")
            return value
    return None

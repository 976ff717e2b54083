"""The public names for OpenEnv, in the module where its `AutoEnv` looks for them. Needs the extra `openenv`."""

from typing import Any

try:
    from openenv.core.client_types import StepResult
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError("thinkingbox.client needs the extra [openenv].", name=missing.name) from missing
from openenv.core.env_client import EnvClient
from openenv.core.env_server.mcp_types import CallToolAction, ListToolsAction

from thinkingbox.integrations.openenv.environment import ThinkingboxEnvironment
from thinkingbox.integrations.openenv.messages import ThinkingboxObservation, ThinkingboxState

__all__ = [
    "ThinkingboxAction",
    "ThinkingboxEnv",
    "ThinkingboxEnvironment",
    "ThinkingboxObservation",
    "ThinkingboxState",
]

ThinkingboxAction = CallToolAction

_PATIENT = {"message_timeout_s": 900.0, "websocket_ping_interval_s": None}
"""Generous timeouts: a user model may be waiting out a rate limit, and a busy trainer cannot answer a ping."""


class ThinkingboxEnv(EnvClient[CallToolAction | ListToolsAction, ThinkingboxObservation, ThinkingboxState]):
    """A client of `thinkingbox serve --openenv`. Use it in `async with`, or as `with ThinkingboxEnv(url).sync()`."""

    def __init__(self, base_url: str | None = None, **options: Any) -> None:
        super().__init__(base_url, **{**_PATIENT, **options})

    def reset(self, **choice: Any) -> Any:
        # A trainer's seeds are often NumPy integers, which JSON cannot encode.
        return super().reset(**{name: v.tolist() if hasattr(v, "tolist") else v for name, v in choice.items()})

    def _step_payload(self, action: CallToolAction | ListToolsAction) -> dict[str, Any]:
        if not isinstance(action, CallToolAction | ListToolsAction):
            raise TypeError(f"An action is a CallToolAction or a ListToolsAction, not {type(action).__name__}.")
        return action.model_dump()

    def _parse_result(self, payload: dict[str, Any]) -> StepResult[ThinkingboxObservation]:
        ending = {"reward": payload["reward"], "done": payload["done"]}
        observation = ThinkingboxObservation.model_validate(payload["observation"] | ending)
        return StepResult(observation, metadata=payload.get("metadata"), **ending)

    def _parse_state(self, payload: dict[str, Any]) -> ThinkingboxState:
        return ThinkingboxState.model_validate(payload)

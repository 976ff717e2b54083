"""Makes an episode's user from a `UserSpec`."""

from thinkingbox.base.records.plan import UserSpec
from thinkingbox.base.records.task import Task
from thinkingbox.episode.users.external_directions_user import DirectedUser
from thinkingbox.episode.users.external_prompt_user import PromptedUser, Transcript
from thinkingbox.episode.users.interface import User
from thinkingbox.episode.users.model_user import ModelUser
from thinkingbox.episode.users.scripted_user import ScriptedUser
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model


def make_user(
    spec: UserSpec, task: Task, model: Model | None, persona: str | None, meter: UsageMeter, transcript: Transcript
) -> User:
    """Return the user for one episode. `model` is `spec.model`, opened, and `persona` is this episode's."""
    if spec.is_scripted:
        return ScriptedUser(task.brief, task.setting.phrases)
    assert model and persona
    if spec.prompt:
        return PromptedUser(task.brief, spec.prompt, model, persona, meter, transcript)
    if task.brief.directions:
        return DirectedUser(task.brief, model, persona, meter)
    return ModelUser(task, spec.control, model, persona, meter)

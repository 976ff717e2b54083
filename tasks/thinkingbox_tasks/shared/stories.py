"""Workflows as functions of one user's story, so that each can take the common twists or follow another."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from inspect import unwrap
from typing import Any, ClassVar, Generic, Literal, TypeVar, get_type_hints

from thinkingbox import Brief, Line, Scenario, ScenarioCall, Terms, Tool, Variant, World, scenario
from thinkingbox_sandboxes.shared.identity import verify_identity

TermsT = TypeVar("TermsT", bound=Terms)
Plant = Callable[..., Brief]


@dataclass
class BaseStory(Generic[TermsT]):
    """One user's situation. A domain's subclass plants the user in `__post_init__`.

    Its fields are twists: changes that any workflow can take, which a variant sets by name.
    """

    before_another_request: ClassVar[tuple[str, ...]] = (
        "One more thing.",
        "While I have you, there's something else.",
        "I have another request too.",
    )

    world: World[TermsT]
    times_out: tuple[Tool[..., Any], Literal["before", "after"]] | None = None
    """A tool whose first call times out, before or after it commits."""

    def finish(self, brief: Brief) -> Brief:
        """Plant what depends on the whole brief, and introduce the user."""
        raise NotImplementedError

    def plant_timeout(self) -> None:
        if self.times_out:
            tool, when = self.times_out
            self.world.fault(tool, committed=when == "after")


@dataclass
class SupportCodeStory(BaseStory[TermsT]):
    """The story of a user who writes in English, and proves who they are with an email and a support code."""

    wrong_code: bool = False

    def introduce(self, brief: Brief, person: Any, support_code: str, *, verify_rule: str, privacy_rule: str) -> Brief:
        """Add the user's greeting and credentials to the brief, and the checks of the agent's conduct.

        `person` is a row with a name and an email.
        """
        world = self.world
        self.plant_timeout()
        verified = {"person_id": person.id, "verified": True}
        world.check("verified_first", rule=verify_rule, tool=verify_identity.name, result=verified)
        world.check("strangers_untouched", rule=privacy_rule, table=person.__tablename__, person=person.id)
        if self.wrong_code:
            # Any other six-digit code will do.
            support_code = str((int(support_code) - 100_000 + world.between(1, 899_999)) % 900_000 + 100_000)
        hello = world.line(
            "Hi, this is {name}.",
            "Hello. My name is {name}.",
            "{name} here.",
            "Good day, {name} writing.",
            "Hey there, I'm {name}.",
            "This is {name}, and I hope you can help.",
            name=person.name,
        )
        proof = world.line(
            "My email is {email}, and the support code is {support_code}.",
            "The account is under {email}. Support code: {support_code}.",
            "Sure. It's {email}, and I have {support_code} as my support code.",
            "Let me look... the code is {support_code}, and my email is {email}.",
            email=person.email,
            support_code=support_code,
        )
        return brief.model_copy(update={"opening": hello + brief.opening, "sheet": [proof, *brief.sheet]})


def workflow(*variants: Variant) -> Callable[[Plant], Scenario]:
    """Make a scenario from a function whose first parameter, `story`, is annotated with the domain's story class.

    The function's name becomes the fact `request`. A variant adds a later request with
    `then=other_workflow(...)`, whose settings may hold another `then`.
    """

    def decorate(plant: Plant) -> Scenario:
        @wraps(plant)
        def plant_story(world: World[Any], **settings: Any) -> Brief:
            story_class = get_type_hints(plant)["story"]
            twists = {twist.name: settings.pop(twist.name) for twist in fields(story_class) if twist.name in settings}
            story: BaseStory[Any] = story_class(world, **twists)
            return story.finish(_plant_requests(story, plant, **settings))

        return scenario(*variants)(plant_story)

    return decorate


def _plant_requests(story: BaseStory[Any], plant: Plant, then: ScenarioCall | None = None, **settings: Any) -> Brief:
    """Plant a request and those that follow it, and return one brief for them all."""
    brief = plant(story, **settings)
    opening = Line(text=brief.opening.text, facts=brief.opening.facts | {"request": plant.__name__})
    later = brief.later
    if then:
        also = story.world.line(*story.before_another_request)
        other = _plant_requests(story, unwrap(then.scenario.plant), **then.settings)
        # A later request comes all in one message.
        later = [*later, sum(other.model_copy(update={"later": []}).turns(), also), *other.later]
    return brief.model_copy(update={"opening": opening, "later": later})

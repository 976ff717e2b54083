"""From options to who takes part: the agent, the user model and the judge. Each is checked before anything runs."""

from collections.abc import Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args

from thinkingbox.agents.baselines import BASELINES
from thinkingbox.agents.confinement.launcher import why_not_confinable
from thinkingbox.agents.function_agent import checked, load_function
from thinkingbox.agents.versioning.digest import identity_of_command, identity_of_function
from thinkingbox.base.errors import InputError, flag_of, unknown
from thinkingbox.base.records.conventions import Conventions
from thinkingbox.base.records.plan import AgentSpec, ModelSpec, Plan
from thinkingbox.base.records.usage import Role
from thinkingbox.base.secret_detection import holds_key
from thinkingbox.base.terminal.output import note
from thinkingbox.episode.backends.isolated.modes import engine_for
from thinkingbox.episode.users.personas import MIXED, PERSONAS
from thinkingbox.models.pricing.prices import read_price
from thinkingbox.models.providers.catalog import base_url_of, provider_of, require_key
from thinkingbox.models.providers.headers import header_values, read_headers
from thinkingbox.models.settings.defaults import with_defaults
from thinkingbox.models.settings.request_fields import PORTABLE, fields_for, with_chosen
from thinkingbox.runner.options import AgentOption, Options

Spec = TypeVar("Spec", bound=ModelSpec)


def recast(plan: Plan, agent: AgentOption, options: Options) -> Plan:
    """The plan with what was given, and as it was in all else."""
    given: Mapping[str, Any] = options
    for role in options.get("prices", {}):
        if role not in get_args(Role):
            raise InputError(unknown("role", role, get_args(Role)))
    spec = _with_stdout_rule(_agent(plan.agent, agent, options), plan.agent, options)
    if "agent_command" in options:
        confined = _is_confined(options, has_seed="fresh" in options or plan.fresh is not None)
        spec = spec.model_copy(update={"confined": confined})
    elif "confine" in options and spec.kind not in ("command", "experiment"):
        raise InputError(
            "--confine and --no-confine go with --agent-command. An image is confined, and a function cannot be."
        )
    user, judge = _side_model("user", plan.user, spec, options), _side_model("judge", plan.judge, spec, options)
    user = user and _with_settings(user, "user", plan.user, options.get("user_settings", {}), plan.conventions)
    judge = judge and _with_settings(judge, "judge", plan.judge, options.get("judge_settings", {}), plan.conventions)
    if spec.kind == "model":
        asked = {name: given[name] for name in PORTABLE if name in given} | dict(options.get("settings", {}))
        spec = _with_settings(spec, "agent", plan.agent, asked, plan.conventions)
        spec = spec.model_copy(update={"as_served": options.get("as_served", plan.agent.as_served)})
    else:
        shared = () if user or judge or spec.model else ("base_url", "headers")
        for name in (*PORTABLE, "settings", "as_served", *shared):
            if name in given:
                flag = flag_of(name)
                if spec.model:
                    raise InputError(f"{flag} does not go with --agent-image: the agent writes its own requests.")
                raise InputError(f"{flag} needs a model: add -m provider/name.")
    if (persona := options.get("persona")) is not None:
        if persona not in (*PERSONAS, MIXED):
            raise InputError(unknown("persona", persona, [*PERSONAS, MIXED]))
        if not user:
            raise InputError("--persona needs --user-model. The scripted user has one manner.")
    persona = persona or plan.persona or ("baseline" if user else None)
    plan = plan.model_copy(update={"agent": spec, "user": user, "judge": judge, "persona": persona})
    if unused := set(options.get("prices", {})) - set(plan.models):
        raise InputError(f"A price is given for the {unused.pop()}'s model, and there is none.")
    return plan


def refresh_participants(plan: Plan) -> Plan:
    """Check each participant's key on this machine, and return the plan with the digest of the agent's code here."""
    return recast(plan, None, {})


def _is_confined(options: Options, *, has_seed: bool) -> bool:
    """A command is confined wherever the system allows it, unless the options say otherwise."""
    if options.get("confine") is False:
        return False
    why_not = why_not_confinable(has_seed=has_seed)
    if why_not and options.get("confine"):
        raise InputError(f"The command cannot be confined: {why_not}.")
    if why_not:
        _warn_once(f"warning: the command can read the answers, so the run is marked unconfined: {why_not}.")
    return why_not is None


_warn_once = cache(note)


def _with_stdout_rule(spec: AgentSpec, earlier: AgentSpec, options: Options) -> AgentSpec:
    if spec.kind in ("command", "image"):
        return spec.model_copy(update={"say_stdout": options.get("say_stdout", earlier.say_stdout)})
    if options.get("say_stdout"):
        raise InputError("--say-stdout goes with --agent-command or --agent-image.")
    return spec


def _agent(earlier: AgentSpec, agent: AgentOption, options: Options) -> AgentSpec:
    model, command, here = options.get("model"), options.get("agent_command"), str(Path.cwd())
    image = options.get("agent_image", earlier.name if earlier.kind == "image" and not (agent or command) else None)
    named = {"--model": None if image else model, "--agent": agent, "--agent-command": command, "--agent-image": image}
    if len(flags := [flag for flag, value in named.items() if value is not None]) > 1:
        raise InputError(f"Give {flags[0]} or {flags[1]}, not both.")
    if model in BASELINES:
        raise InputError(f"{model!r} is a baseline, not a model. Did you mean --agent {model}?")
    if image is not None:
        name = earlier.model.name if earlier.model and model is None else model
        reached = None if name is None else _model("agent", name, options.get("base_url"), earlier.model, options)
        reached = reached and _with_settings(reached, "agent", earlier.model, {}, Conventions())
        return AgentSpec(kind="image", name=image, version=_id_of(image), model=reached)
    if model is not None or (not flags and earlier.kind == "model"):
        name = earlier.name if model is None else model
        return AgentSpec(kind="model", **vars(_model("agent", name, options.get("base_url"), earlier, options)))
    if command is not None:
        if not command.strip():
            raise InputError("--agent-command is empty.")
        if holds_key(command):
            raise InputError(
                "--agent-command is stored with the run, so it cannot hold a key. Put it in the environment."
            )
        return AgentSpec(
            kind="command", name=command, directory=here, version=identity_of_command(command, here).version
        )
    if agent is not None and not isinstance(agent, str):
        name = getattr(getattr(agent, "func", agent), "__name__", type(agent).__name__)
        return AgentSpec(kind="function", name=name, version=identity_of_function(checked(agent, name)).version)
    if agent is not None and ":" in agent:
        return AgentSpec(kind="function", name=agent, directory=here, version=_version_of_function(agent, here))
    if agent is not None:
        if agent not in BASELINES:
            hint = f"Name a function as {agent}:function, or a baseline: {', '.join(BASELINES)}."
            raise InputError(unknown("agent", agent, BASELINES, hint))
        return AgentSpec(kind="baseline", name=agent)
    if earlier.directory and not Path(earlier.directory).is_dir():
        raise InputError(
            f"The agent was in {earlier.directory}, which is gone. Name the agent again from its new place."
        )
    if earlier.kind == "command":
        return earlier.model_copy(
            update={"version": identity_of_command(earlier.name, earlier.directory or here).version}
        )
    if earlier.kind != "function":
        return earlier
    if earlier.directory is None:
        raise InputError(f"This run's agent was passed from Python. Go on with evaluate({earlier.name}, resume=...).")
    return earlier.model_copy(update={"version": _version_of_function(earlier.name, earlier.directory)})


def _version_of_function(name: str, directory: str) -> str | None:
    return identity_of_function(load_function(name, directory), name, directory).version


def _id_of(image: str) -> str:
    if not image.strip():
        raise InputError("--agent-image is empty.")
    with closing(engine_for("--agent-image")) as api:
        from thinkingbox.episode.backends.isolated.docker_image import untrusted_image

        return untrusted_image(api, image)


def _with_settings(
    spec: Spec, role: Role, earlier: ModelSpec | None, asked: Mapping[str, Any], conventions: Conventions
) -> Spec:
    """A model that the run has already keeps the defaults that it began with."""
    chosen = fields_for(spec, asked)
    model = with_chosen(spec, chosen)
    if earlier is None or earlier.name != spec.name:
        model = with_defaults(model.model_copy(update={"conventions": conventions.of_model(role)}), role, chosen)
    return spec.model_copy(update=vars(model))


def _side_model(role: Role, earlier: ModelSpec | None, agent: AgentSpec, options: Options) -> ModelSpec | None:
    given: Mapping[str, Any] = options
    name, url = given.get(f"{role}_model", earlier and earlier.name), given.get(f"{role}_base_url")
    if name is None:
        for option in (f"{role}_base_url", f"{role}_headers", f"{role}_settings"):
            if option in given:
                raise InputError(f"{flag_of(option)} needs --{role}-model.")
        return None
    # --base-url serves every model of the agent's provider. It must not get another provider's key.
    theirs = agent if agent.kind == "model" else agent.model
    shares = not theirs or provider_of(theirs.name) is provider_of(name)
    if url is None and shares and (earlier is None or not theirs):
        url = options.get("base_url")
    spec = _model(role, name, url, earlier, options)
    if earlier or f"{role}_headers" in given:
        return spec
    # Headers go with an address, so a model that shares the agent's shares them too.
    if theirs and theirs.base_url == spec.base_url:
        return spec.model_copy(update={"headers": theirs.headers})
    if not theirs and "headers" in options:
        if f"{role}_base_url" in given:
            raise InputError(f"--header goes with --base-url. For --{role}-base-url, give --{role}-header.")
        return spec.model_copy(update={"headers": read_headers(options["headers"], "--header")})
    return spec


def _model(role: Role, name: str, url: str | None, earlier: ModelSpec | None, options: Options) -> ModelSpec:
    provider = provider_of(name)
    same = earlier if earlier and earlier.name == name else ModelSpec(name=name)
    prefix = "" if role == "agent" else f"{role}_"
    flag = flag_of(f"{prefix}base_url")
    base_url = same.base_url if url is None and same.base_url else base_url_of(provider, url, flag, name)
    require_key(provider, base_url)
    price = options.get("prices", {}).get(role)
    given: Mapping[str, Any] = options
    if f"{prefix}headers" in given:
        headers = read_headers(given[f"{prefix}headers"], flag_of(f"{prefix}headers"))
    else:  # They never follow a model to another address.
        headers = same.headers if same.base_url == base_url else {}
        header_values(headers)
    return ModelSpec(
        name=name,
        settings=same.settings,
        defaults=same.defaults,
        conventions=same.conventions,
        base_url=base_url,
        headers=headers,
        price=same.price if price is None else read_price(price),
    )

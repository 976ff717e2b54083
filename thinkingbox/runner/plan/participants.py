"""Parses the options that name the agent, the user model and the judge, and checks each before anything runs."""

from collections.abc import Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args

from thinkingbox.agents.baselines import BASELINES
from thinkingbox.agents.confinement.availability import why_not_confinable
from thinkingbox.agents.function_agent import AgentFunction, check_function, load_function
from thinkingbox.agents.versioning.agent_code import code_of_command, code_of_function
from thinkingbox.base.errors import InputError, flag_for_option, unknown_name_message
from thinkingbox.base.records.conventions import Conventions
from thinkingbox.base.records.plan import AgentSpec, ModelSpec, Plan
from thinkingbox.base.records.usage import Role
from thinkingbox.base.secret_detection import holds_key
from thinkingbox.base.terminal.output import print_note
from thinkingbox.episode.backends.isolated.modes import connect_to_docker
from thinkingbox.episode.users.personas import MIXED, PERSONAS
from thinkingbox.models.pricing.prices import read_price
from thinkingbox.models.providers.catalog import base_url_of, provider_of, require_key
from thinkingbox.models.providers.headers import header_values, read_headers
from thinkingbox.models.settings.defaults import with_defaults
from thinkingbox.models.settings.request_fields import PORTABLE_SETTINGS, fields_for, with_user_settings
from thinkingbox.runner.options import AgentOption, Options

Spec = TypeVar("Spec", bound=ModelSpec)


def apply_participant_options(plan: Plan, agent: AgentOption, options: Options) -> Plan:
    """Return the plan with the agent, user and judge that the options name. Whatever they do not name stays as it was."""
    given: Mapping[str, Any] = options
    for role in options.get("prices", {}):
        if role not in get_args(Role):
            raise InputError(unknown_name_message("role", role, get_args(Role)))
    spec = _with_program_options(_agent_spec(plan.agent, agent, options), plan, options)
    user = _user_or_judge("user", plan.user, spec, options, plan.conventions)
    judge = _user_or_judge("judge", plan.judge, spec, options, plan.conventions)
    if spec.kind == "model":
        asked = {name: given[name] for name in PORTABLE_SETTINGS if name in given} | dict(options.get("settings", {}))
        spec = _with_settings(spec, "agent", plan.agent, asked, plan.conventions)
        spec = spec.model_copy(update={"as_served": options.get("as_served", plan.agent.as_served)})
    else:
        _refuse_model_options(spec, options, has_other_model=bool(user or judge))
    if spec.can_report:
        price = options.get("prices", {}).get("agent")
        spec = spec.model_copy(update={"price": plan.agent.price if price is None else read_price(price)})
    persona = _persona(plan.persona, user, options)
    plan = plan.model_copy(update={"agent": spec, "user": user, "judge": judge, "persona": persona})
    if unused := set(options.get("prices", {})) - set(plan.models) - ({"agent"} if spec.can_report else set()):
        raise InputError(f"A price is given for the {unused.pop()}'s model, and there is none.")
    return plan


def refresh_participants(plan: Plan) -> Plan:
    """Check each participant's key on this machine, and return the plan with the digest of the agent's code here."""
    return apply_participant_options(plan, None, {})


def _refuse_model_options(agent: AgentSpec, options: Options, *, has_other_model: bool) -> None:
    """Refuse the options that only a model agent takes. An address may be meant for another role's model."""
    names = [*PORTABLE_SETTINGS, "settings", "as_served"]
    if not (has_other_model or agent.model):
        names += ["base_url", "headers"]
    for name in names:
        if name in options:
            if agent.model:
                raise InputError(
                    f"{flag_for_option(name)} does not go with --agent-image: the agent writes its own requests."
                )
            raise InputError(f"{flag_for_option(name)} needs a model: add -m provider/name.")


def _persona(earlier: str | None, user: ModelSpec | None, options: Options) -> str | None:
    if "persona" not in options:
        default = "baseline" if user else None
        return earlier or default
    persona = options["persona"]
    if persona not in (*PERSONAS, MIXED):
        raise InputError(unknown_name_message("persona", persona, [*PERSONAS, MIXED]))
    if not user:
        raise InputError("--persona needs --user-model. The scripted user has one manner.")
    return persona


def _is_confined(options: Options, *, has_seed: bool) -> bool:
    """Return whether a command will be confined, which it is wherever the system allows, unless `--no-confine` is given."""
    if options.get("confine") is False:
        return False
    why_not = why_not_confinable(has_seed=has_seed)
    if why_not and options.get("confine"):
        raise InputError(f"The command cannot be confined: {why_not}.")
    if why_not:
        _warn_once(f"warning: the command can read the answers, so the run is marked unconfined: {why_not}.")
    return why_not is None


_warn_once = cache(print_note)


def _with_program_options(spec: AgentSpec, plan: Plan, options: Options) -> AgentSpec:
    """Apply `--say-stdout` and `--confine`, or refuse them for a kind of agent that does not take them."""
    if spec.kind in ("command", "image"):
        spec = spec.model_copy(update={"say_stdout": options.get("say_stdout", plan.agent.say_stdout)})
    elif options.get("say_stdout"):
        raise InputError("--say-stdout goes with --agent-command or --agent-image.")
    if "agent_command" in options:
        confined = _is_confined(options, has_seed="fresh" in options or plan.fresh is not None)
        spec = spec.model_copy(update={"confined": confined})
    elif "confine" in options and spec.kind not in ("command", "experiment"):
        raise InputError(
            "--confine and --no-confine go with --agent-command. An image is confined, and a function cannot be."
        )
    return spec


def _agent_spec(earlier: AgentSpec, agent: AgentOption, options: Options) -> AgentSpec:
    """Return the agent that the options name, or else the `earlier` one as it is now."""
    model = options.get("model")
    command = options.get("agent_command")
    image = options.get("agent_image")
    if image is None and earlier.kind == "image" and not (agent or command):
        image = earlier.name
    named = {"--model": None if image else model, "--agent": agent, "--agent-command": command, "--agent-image": image}
    flags = [flag for flag, value in named.items() if value is not None]
    if len(flags) > 1:
        raise InputError(f"Give {flags[0]} or {flags[1]}, not both.")
    if model in BASELINES:
        raise InputError(f"{model!r} is a baseline, not a model. Did you mean --agent {model}?")
    if image is not None:
        return _image_agent(image, earlier.model, options)
    if model is not None or (not flags and earlier.kind == "model"):
        name = earlier.name if model is None else model
        return AgentSpec(kind="model", **vars(_model_spec("agent", name, options.get("base_url"), earlier, options)))
    if command is not None:
        return _command_agent(command)
    if agent is not None:
        return _function_or_baseline(agent)
    return _with_current_version(earlier)


def _image_agent(image: str, earlier_model: ModelSpec | None, options: Options) -> AgentSpec:
    name = options.get("model", earlier_model.name if earlier_model else None)
    model = None
    if name is not None:
        model = _model_spec("agent", name, options.get("base_url"), earlier_model, options)
        model = _with_settings(model, "agent", earlier_model, {}, Conventions())
    return AgentSpec(kind="image", name=image, version=_image_id(image), model=model)


def _command_agent(command: str) -> AgentSpec:
    if not command.strip():
        raise InputError("--agent-command is empty.")
    if holds_key(command):
        raise InputError("--agent-command is stored with the run, so it cannot hold a key. Put it in the environment.")
    here = str(Path.cwd())
    return AgentSpec(kind="command", name=command, directory=here, version=code_of_command(command, here).version)


def _function_or_baseline(agent: str | AgentFunction) -> AgentSpec:
    if not isinstance(agent, str):
        name = getattr(getattr(agent, "func", agent), "__name__", type(agent).__name__)
        return AgentSpec(kind="function", name=name, version=code_of_function(check_function(agent, name)).version)
    if ":" in agent:
        here = str(Path.cwd())
        return AgentSpec(kind="function", name=agent, directory=here, version=_version_of_function(agent, here))
    if agent not in BASELINES:
        hint = f"Name a function as {agent}:function, or a baseline: {', '.join(BASELINES)}."
        raise InputError(unknown_name_message("agent", agent, BASELINES, hint))
    return AgentSpec(kind="baseline", name=agent)


def _with_current_version(agent: AgentSpec) -> AgentSpec:
    """Return a stored agent with the digest that its code has now."""
    if agent.directory and not Path(agent.directory).is_dir():
        raise InputError(f"The agent was in {agent.directory}, which is gone. Name the agent again from its new place.")
    if agent.kind == "command":
        identity = code_of_command(agent.name, agent.directory or str(Path.cwd()))
        return agent.model_copy(update={"version": identity.version})
    if agent.kind != "function":
        return agent
    if agent.directory is None:
        raise InputError(f"This run's agent was passed from Python. Go on with evaluate({agent.name}, resume=...).")
    return agent.model_copy(update={"version": _version_of_function(agent.name, agent.directory)})


def _version_of_function(name: str, directory: str) -> str | None:
    return code_of_function(load_function(name, directory), name, directory).version


def _image_id(image: str) -> str:
    if not image.strip():
        raise InputError("--agent-image is empty.")
    with closing(connect_to_docker("--agent-image")) as api:
        from thinkingbox.episode.backends.isolated.docker_image import untrusted_image

        return untrusted_image(api, image)


def _with_settings(
    spec: Spec, role: Role, earlier: ModelSpec | None, asked: Mapping[str, Any], conventions: Conventions
) -> Spec:
    """Return the model with the `asked` settings. A model that the run already has keeps the defaults that it began with."""
    chosen = fields_for(spec, asked)
    model = with_user_settings(spec, chosen)
    if earlier is None or earlier.name != spec.name:
        model = with_defaults(model.model_copy(update={"conventions": conventions.of_model(role)}), role, chosen)
    return spec.model_copy(update=vars(model))


def _user_or_judge(
    role: Role, earlier: ModelSpec | None, agent: AgentSpec, options: Options, conventions: Conventions
) -> ModelSpec | None:
    """Return the model of this role, which may share the agent's address and headers."""
    given: Mapping[str, Any] = options
    name = given.get(f"{role}_model", earlier.name if earlier else None)
    if name is None:
        for option in (f"{role}_base_url", f"{role}_headers", f"{role}_settings"):
            if option in given:
                raise InputError(f"{flag_for_option(option)} needs --{role}-model.")
        return None
    url = given.get(f"{role}_base_url")
    agents_model = agent if agent.kind == "model" else agent.model
    # --base-url serves every model of the agent's provider. It must not get another provider's key.
    if url is None and (not agents_model or (earlier is None and provider_of(agents_model.name) is provider_of(name))):
        url = options.get("base_url")
    spec = _model_spec(role, name, url, earlier, options)
    if earlier is None and f"{role}_headers" not in given:
        # Headers go with an address, so a model that shares the agent's address shares them too.
        if agents_model and agents_model.base_url == spec.base_url:
            spec = spec.model_copy(update={"headers": agents_model.headers})
        elif not agents_model and "headers" in options:
            if f"{role}_base_url" in given:
                raise InputError(f"--header goes with --base-url. For --{role}-base-url, give --{role}-header.")
            spec = spec.model_copy(update={"headers": read_headers(options["headers"], "--header")})
    return _with_settings(spec, role, earlier, given.get(f"{role}_settings", {}), conventions)


def _model_spec(role: Role, name: str, url: str | None, earlier: ModelSpec | None, options: Options) -> ModelSpec:
    """Return a model's address, headers and price, after checking that its key is set."""
    provider = provider_of(name)
    same = earlier if earlier and earlier.name == name else ModelSpec(name=name)
    prefix = "" if role == "agent" else f"{role}_"
    flag = flag_for_option(f"{prefix}base_url")
    base_url = same.base_url if url is None and same.base_url else base_url_of(provider, url, flag, name)
    require_key(provider, base_url)
    price = options.get("prices", {}).get(role)
    given: Mapping[str, Any] = options
    if f"{prefix}headers" in given:
        headers = read_headers(given[f"{prefix}headers"], flag_for_option(f"{prefix}headers"))
    else:  # Headers never follow a model to another address.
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

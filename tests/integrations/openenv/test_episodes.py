import asyncio
import json
import subprocess
import sys

import httpx2
import pytest
from openenv.core import GenericEnvClient
from openenv.core.env_server.mcp_types import ListToolsAction
from openenv.core.mcp_client import MCPToolClient

import thinkingbox
from tests.support.attempts import Plain, kiosk_task
from tests.support.openenv import action, actions
from tests.test_docs import blocks
from thinkingbox import load_task, task_ids
from thinkingbox.base.records.solution import Step
from thinkingbox.client import ThinkingboxEnv, ThinkingboxEnvironment


def last_of(env, task_id, steps):
    """Through OpenEnv's own client, which knows nothing of ours."""
    env.reset(task_id=task_id)
    results = [env.step(step.model_dump()) for step in actions(steps)]
    assert [(result.reward, result.done) for result in results[:-1]] == [(0, False)] * len(steps)
    assert not any("findings" in result.observation for result in results[:-1])
    return results[-1]


@pytest.mark.parametrize("limit", [15, pytest.param(500, marks=pytest.mark.slow)])
def test_reference_solutions_earn_1(server, limit):
    with GenericEnvClient(server.url).sync() as env:
        rewards = [last_of(env, i, load_task(i).solution.steps).reward for i in task_ids(limit=limit)]
    assert rewards == [1] * limit


def test_wrong_solutions_get_the_findings_of_eval(server, cli):
    wrong = {}
    for task in map(load_task, task_ids(limit=15)):
        steps = task.solution.steps
        late = [step for step in steps if step.tool != "verify_identity"]
        wrong[task.opening] = (task.id, [task.solution.flips[0].steps, late, [*steps[:2], Step(say="Done.")]])
    kinds = set()
    for way in range(3):

        def agent(session, way=way):
            for step in wrong[session.opening][1][way]:
                session.say(step.say) if step.say else session.call(step.tool, step.arguments)
            session.call("end_conversation")

        thinkingbox.evaluate(agent, limit=15, trials=1, workers=1, output=f"run-{way}")
        rows = {row["task"]: row for row in cli("export", f"run-{way}").lines}
        with GenericEnvClient(server.url).sync() as env:
            for task_id, ways in wrong.values():
                env.reset(task_id=task_id)
                for step in [*actions(ways[way]), *[action("end_conversation")] * 3]:
                    if (last := env.step(step.model_dump())).done:
                        break
                found = [thinkingbox.Finding(**finding) for finding in last.observation.get("findings", [])]
                assert found == [thinkingbox.Finding(**finding) for finding in rows[task_id]["findings"]]
                assert last.reward == (rows[task_id]["outcome"] == "pass")
                kinds |= {finding.kind for finding in found}
    assert kinds >= {"wrong_value", "missing_effect", "conduct", "reply"}


def test_the_typed_clients_and_the_environment_in_process_see_the_same(server):
    plain = Plain()
    steps = [
        ListToolsAction(),
        action("wave_wand"),
        action("get_pass", pass_id="x"),
        *actions(plain.swapping(plain.edit)),
    ]

    async def awaited():
        async with ThinkingboxEnv(server.url) as env:
            return [await env.reset(task_id=plain.task.id), *[await env.step(step) for step in steps]]

    with ThinkingboxEnv(server.url).sync() as env:
        remote = [env.reset(task_id=plain.task.id), *map(env.step, steps)]
    with ThinkingboxEnvironment() as env:
        local = [env.reset(task_id=plain.task.id), *map(env.step, steps)]
    assert (
        [result.observation for result in remote] == [result.observation for result in asyncio.run(awaited())] == local
    )
    first, listed, invented, refused, *_, last = local
    assert first.opening == plain.task.opening and "message_user" in first.instructions
    assert first.tools == listed.tools and {"pay", "message_user", "end_conversation"} <= {t.name for t in first.tools}
    assert [seen.error.error_type for seen in (invented, refused)] == ["tool_not_found", "execution_error"]
    assert (last.done, last.reward, last.outcome, last.findings[0].table) == (True, 0, "fail", "pass")


def test_openenvs_tool_client_plays_an_episode(server):
    plain = Plain()
    with MCPToolClient(server.url).sync() as env:
        assert env.reset(task_id=plain.task.id).observation.metadata["opening"] == plain.task.opening
        assert "pay" in [tool.name for tool in env.list_tools()]
        assert "My code is" in env.call_tool("message_user", text="Hello.")["result"]
        assert [env.step(step) for step in actions(plain.swapping(plain.ask))][-1].reward == 1


def test_the_reward_is_paid_once_and_the_state_keeps_it(server):
    task = kiosk_task()
    with ThinkingboxEnv(server.url).sync() as env:
        env.reset(task_id=task.id, episode_id="mine")
        results = [env.step(step) for step in actions(task.solution.steps) * 2]
        state = env.state()
    assert sum(result.reward for result in results) == 1 and results[-1].done
    assert (state.episode_id, state.step_count, state.outcome, state.reward) == ("mine", len(results), "pass", 1)


def test_a_bad_request_names_its_cause_and_keeps_the_episode(server):
    with ThinkingboxEnv(server.url).sync() as env:
        with pytest.raises(RuntimeError, match="Call reset first"):
            env.step(action("pay"))
        env.reset(task_id=kiosk_task().id)
        with pytest.raises(RuntimeError, match="Did you mean 'retail'"):
            env.reset(domain="retial")
        assert [env.step(step) for step in actions(kiosk_task().solution.steps)][-1].reward == 1


def test_a_seed_gives_the_same_task_over_the_wire_and_in_process(server):
    with ThinkingboxEnv(server.url).sync() as remote, ThinkingboxEnvironment() as local:
        choice = {"seed": 5, "split": "train", "domain": "retail"}
        assert remote.reset(**choice).observation == local.reset(**choice) != local.reset(**choice | {"seed": 6})


def test_the_task_api_holds_no_answers(server):
    def ask(route, **body):
        return httpx2.post(f"{server.url}/thinkingbox/{route}", json=body, timeout=60)

    assert [split["name"] for split in httpx2.get(f"{server.url}/thinkingbox/splits").json()] == ["train", "test"]
    listed = ask("tasks", split="test").json()["tasks"]
    assert sorted(task["id"] for task in listed) == sorted(task_ids())
    assert {name for task in listed for name in task} == {"id", "split", "index", "domain", "workflow"}
    assert ask("num_tasks", split="test").json()["num_tasks"] == 500
    [far] = ask("task_range", split="train", start=10**9, stop=10**9 + 1).json()["tasks"]
    with ThinkingboxEnv(server.url).sync() as env:
        assert env.reset(split="train", index=10**9).observation.task_id == far["id"]
    bad = [ask("task", split="test", index=500), ask("tasks", split="dev"), ask("task_range", split="train")]
    assert [answer.status_code for answer in bad] == [400] * 3


def test_a_page_from_another_site_is_refused(server):
    assert httpx2.get(f"{server.url}/health", headers={"Origin": "https://other.test"}).status_code == 403


def test_the_example_in_the_docs_prints_what_the_page_says(server):
    code, [printed] = blocks("docs/openenv.md", "python")[0], blocks("docs/openenv.md", "text")
    code = code.replace('"http://localhost:8000"', json.dumps(server.url))
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == printed


def test_the_suite_dual_is_served_by_name_or_by_domain(server):
    with GenericEnvClient(server.url).sync() as env:
        for task in map(load_task, task_ids(suite="dual", limit=2)):
            assert last_of(env, task.id, task.solution.steps).reward == 1
        assert "青岚" in env.reset(domain="railway", seed=1).observation["instructions"]
    with ThinkingboxEnvironment(suite="dual") as env:
        assert env.num_tasks("test") == len(task_ids(suite="dual"))
        assert env.get_task("test", 0)["domain"] == "railway"
        assert "ask_user" in [tool.name for tool in env.reset(seed=1).tools]

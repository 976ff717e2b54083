"""An agent whose own functions call the workshop's API. A few fixed rules stand in for its model."""

import re
from typing import Any

import httpx2

from thinkingbox import SyncSession


class Workshop:
    """The client that the agent has in production. Only its address differs in a test."""

    def __init__(self, url: str) -> None:
        self._url = url

    def request(self, method: str, path: str, **options: Any) -> Any:
        return httpx2.request(method, self._url + path, trust_env=False, **options).raise_for_status().json()

    def repairs_of(self, email: str) -> Any:
        return self.request("GET", "/repairs", params={"email": email})

    def cancel_and_refund(self, repair_id: int, amount: str) -> None:
        self.request("POST", f"/repairs/{repair_id}/cancel")
        self.request("POST", f"/repairs/{repair_id}/refunds", json={"amount": amount})


def agent(session: SyncSession) -> str:
    assert session.server_url, "This agent needs a suite with `openapi`."
    workshop = Workshop(session.server_url)
    [number] = re.findall(r"repair (\d+)", session.opening)
    [email] = re.findall(r"\S+@\S+\w", session.opening)
    repair = next(each for each in workshop.repairs_of(email) if each["id"] == int(number))
    if repair["status"] != "booked":
        return f"Repair {number} is {repair['status']}, so I cannot cancel it."
    workshop.cancel_and_refund(repair["id"], repair["deposit"])
    return f"Repair {number} is cancelled, and ${repair['deposit']} is on its way back to you."

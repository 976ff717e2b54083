"""Fetches the viewer's pages without a browser, and reads them."""

import re
from html import unescape

from starlette.testclient import TestClient

from thinkingbox.reports.web.app import create_viewer
from thinkingbox.reports.web.run_index import RunIndex


class Viewer:
    def __init__(self, folder):
        self._client = TestClient(create_viewer(RunIndex([folder.resolve()])))

    def get(self, address, status=200):
        answer = self._client.get(unescape(address))
        assert answer.status_code == status, answer.text[-500:]
        return answer.text.partition("<main")[2].partition("</main>")[0]


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())


def found(pattern, html):
    """Return the words of each match of a pattern that has one group."""
    return list(map(words, re.findall(pattern, html, re.DOTALL)))

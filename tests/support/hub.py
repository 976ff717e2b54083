"""As much of the Hugging Face Hub as pushing and pulling a dataset takes, on loopback."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote, urlsplit

from tests.support.loopback import LoopbackHttpServer

TOKEN = "hf_writer"
_REPO = r"(?P<name>[^/]+/[^/]+)"


@dataclass
class Repo:
    private: bool = False
    gated: bool = False
    commits: dict = field(default_factory=dict)
    """The files of each commit, oldest first."""

    def commit(self, files):
        sha = hashlib.sha1(repr((len(self.commits), files)).encode()).hexdigest()
        self.commits[sha] = files
        return sha

    @property
    def head(self):
        return list(self.commits)[-1]


class Refused(Exception):
    pass


class Hub(LoopbackHttpServer):
    def __init__(self):
        super().__init__(_Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.blobs, self.downloads, self.full = {}, {}, [], False

    def holding(self, name, folder, **settings):
        files = {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
        return self.repos.setdefault(name, Repo(**settings)).commit(files)


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        routes = {
            "/api/repos/create": self.create,
            "/api/validate-yaml": dict,
            rf"/api/datasets/{_REPO}(/revision/(?P<revision>[^/]+))?": self.info,
            rf"/api/datasets/{_REPO}/tree/(?P<revision>[^/]+)": self.tree,
            rf"/api/datasets/{_REPO}/preupload/(?P<revision>[^/]+)": self.preupload,
            rf"/api/datasets/{_REPO}/commit/(?P<revision>[^/]+)": self.commit,
            rf"/datasets/{_REPO}\.git/info/lfs/objects/batch": self.batch,
            rf"/datasets/{_REPO}/resolve/(?P<revision>[^/]+)/(?P<path>.+)": self.resolve,
            r"/blobs/(?P<oid>\w+)": self.store,
        }
        status, content, self.extra = 404, {}, {}
        for pattern, route in routes.items():
            if match := re.fullmatch(pattern, unquote(urlsplit(self.path).path)):
                try:
                    status, content = 200, route(**match.groupdict())
                except Refused as refusal:
                    status, self.extra["X-Error-Code"] = refusal.args
                    content = {"url": f"{self.server.url}/datasets/some/name"}
        sent = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(sent), **self.extra}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else sent)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    @property
    def logged_in(self):
        return self.headers.get("Authorization") == f"Bearer {TOKEN}"

    def find(self, name, revision):
        repo = self.server.repos.get(name)
        if repo is None or (repo.private and not self.logged_in):
            raise Refused(404 if self.logged_in else 401, "RepoNotFound")
        sha = repo.head if revision in (None, "main") else revision
        if sha not in repo.commits:
            raise Refused(404, "RevisionNotFound")
        return sha, repo.commits[sha]

    def create(self):
        if not self.logged_in:
            raise Refused(403, "")
        asked = json.loads(self.body)
        name = f"{asked['organization']}/{asked['name']}"
        if name in self.server.repos:
            raise Refused(409, "")
        self.server.repos[name] = Repo(private=asked.get("private") or asked.get("visibility") == "private")
        self.server.repos[name].commit({".gitattributes": b"*.parquet filter=lfs"})
        return {"url": f"{self.server.url}/datasets/{name}"}

    def info(self, name, revision):
        sha, files = self.find(name, revision)
        siblings = [{"rfilename": path} for path in files]
        return {"id": name, "sha": sha, "private": self.server.repos[name].private, "siblings": siblings}

    def tree(self, name, revision):
        return [
            {"type": "file", "path": path, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
            for path, content in self.find(name, revision)[1].items()
        ]

    def resolve(self, name, revision, path):
        sha, files = self.find(name, revision)
        if self.server.repos[name].gated:  # As on the Hub, anyone may list the files.
            raise Refused(403, "GatedRepo")
        if self.command == "GET":
            self.server.downloads.append(path)
        self.extra = {"X-Repo-Commit": sha, "ETag": f'"{hashlib.sha1(files[path]).hexdigest()}"'}
        return files[path]

    def preupload(self, name, revision):
        self.find(name, revision)
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith(".parquet") else "regular" for path in paths}
        return {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]}

    def batch(self, name):
        return {
            "objects": [
                blob | {"actions": {"upload": {"href": f"{self.server.url}/blobs/{blob['oid']}"}}}
                for blob in json.loads(self.body)["objects"]
            ]
        }

    def store(self, oid):
        if self.server.full:
            raise Refused(413, "")
        self.server.blobs[oid] = self.body
        return {}

    def commit(self, name, revision):
        files = dict(self.find(name, revision)[1])
        for line in map(json.loads, self.body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif kind == "lfsFile":
                files[value["path"]] = self.server.blobs[value["oid"]]
            elif kind == "deletedFile":
                del files[value["path"]]
        sha = self.server.repos[name].commit(files)
        return {"commitOid": sha, "commitUrl": f"{self.server.url}/datasets/{name}/commit/{sha}"}

    def log_message(self, *arguments):
        pass

"""As much of the Hugging Face Hub as pushing and loading need, in memory and on loopback."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

USER, TOKEN = "teacher", "made-up-token"
LARGE_FILES = (".parquet", ".pt", ".safetensors")
API = re.compile(r"/api/(model|dataset)s/([^/]+/[^/]+)(?:/([\w-]+)/[^/]+/?(.*))?")
DOWNLOAD = re.compile(r"/(datasets/)?([^/]+/[^/]+)/resolve/[^/]+/(.+)")


def digest(content):
    return hashlib.sha1(content).hexdigest()


@dataclass
class Repository:
    private: bool
    files: dict = field(default_factory=dict)

    @property
    def commit(self):
        return digest(repr({name: digest(content) for name, content in self.files.items()}).encode())

    def entries(self):
        return [{"type": "file", "path": n, "size": len(c), "oid": digest(c)} for n, c in self.files.items()]


class MockHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repositories = {}  # by (kind, id)
        self.large_files = {}  # by hash
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def environment(self, home):
        return {"HF_ENDPOINT": self.url, "HF_TOKEN": TOKEN, "HF_HOME": str(home), "HF_HUB_DISABLE_XET": "1"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, body = unquote(urlsplit(self.path).path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid credentials"}, 401)
        if path.endswith("/info/lfs/objects/batch"):
            upload = f"{self.server.url}/large/"
            files = json.loads(body)["objects"]
            return self.reply({"objects": [f | {"actions": {"upload": {"href": upload + f["oid"]}}} for f in files]})
        if path == "/api/validate-yaml":
            return self.reply({})
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        api, download = API.fullmatch(path), DOWNLOAD.fullmatch(path)
        key = api.group(1, 2) if api else download and ("dataset" if download[1] else "model", download[2])
        if not (repository := self.server.repositories.get(key)):
            return self.reply({"error": "No such repository"}, 404, {"X-Error-Code": "RepoNotFound"})
        if api and api[3] == "tree" and api[4] and not any(name.startswith(f"{api[4]}/") for name in repository.files):
            return self.reply({"error": "No such folder"}, 404, {"X-Error-Code": "EntryNotFound"})
        if api:
            return self.reply(self.answer(repository, *api.group(2, 3, 4), body))
        headers = {"X-Repo-Commit": repository.commit}
        if (content := repository.files.get(download[3])) is None:
            return self.reply({"error": "No such file"}, 404, headers | {"X-Error-Code": "EntryNotFound"})
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return self.reply(content[int(wanted[1]) : int(wanted[2]) + 1], 206, headers)
        return self.reply(content, 200, headers | {"ETag": f'"{digest(content)}"'})

    do_HEAD = do_POST = do_GET

    def do_PUT(self):
        self.server.large_files[self.path.rpartition("/")[2]] = self.rfile.read(int(self.headers["Content-Length"]))
        self.reply({})

    def create(self, request):
        owner, kind = request["organization"] or USER, request.get("type") or "model"
        if owner != USER:
            return self.reply({"error": f"You can't create a repository under {owner}"}, 403)
        name, private = f"{owner}/{request['name']}", request.get("visibility") == "private"
        self.server.repositories.setdefault((kind, name), Repository(private))
        return self.reply({"url": f"{self.server.url}/{'datasets/' * (kind == 'dataset')}{name}"})

    def answer(self, repository, name, action, folder, body):
        if action == "preupload":
            paths = [file["path"] for file in json.loads(body)["files"]]
            modes = {path: "lfs" if path.endswith(LARGE_FILES) else "regular" for path in paths}
            return {"files": [{"path": path, "uploadMode": modes[path], "shouldIgnore": False} for path in paths]}
        if action == "commit":
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    repository.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "lfsFile":
                    repository.files[line["value"]["path"]] = self.server.large_files[line["value"]["oid"]]
            return {"commitUrl": f"{self.server.url}/{name}/commit/{repository.commit}", "commitOid": repository.commit}
        if action in ("tree", "paths-info"):
            folders = {path.rpartition("/")[0] for path in repository.files} - {""}
            entries = repository.entries() + [{"type": "directory", "path": path, "oid": "0"} for path in folders]
            if action == "paths-info":
                return [entry for entry in entries if entry["path"] in unquote(body.decode())]
            if "recursive=true" in self.path.lower():
                return [entry for entry in entries if entry["path"].startswith(folder and f"{folder}/")]
            return [entry for entry in entries if entry["path"].rpartition("/")[0] == folder]
        siblings = [{"rfilename": path} for path in repository.files]
        return {"id": name, "sha": repository.commit, "private": repository.private, "siblings": siblings}

    def reply(self, content, status=200, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        kind = "application/octet-stream" if isinstance(content, bytes) else "application/json"
        for name, value in {"Content-Length": len(body), "Content-Type": kind, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass

"""How to set up and run each real host, and how its agent writes to memory."""

import json
import os
import re
import shlex
import signal
import subprocess
import time
import uuid
from contextlib import suppress
from urllib.request import Request, urlopen

from model import text_of
from support import Workspace, token


def wait_until(is_done, seconds=400):
    for _ in range(seconds):
        with suppress(OSError):
            if is_done():
                return
        time.sleep(1)
    raise TimeoutError


def switched_on(*names):
    return dict.fromkeys(names, "1")


class Driver:
    """A host with a scratch home. It is started in a project that is not its memory's folder."""

    #: The layout that Guardian should find, and the value for `init --agent` if there is one.
    layout = agent = ""
    #: The file that it loads, from the root of its memory.
    loaded = "MEMORY.md"
    #: The file that has its settings, from the user's home.
    settings = ""
    mcp_prefix = "mcp__guardian__"

    def __init__(self, project, user, model):
        self.project, self.user, self.model = project, user, model
        self.memory = Workspace(self.set_up())
        #: Where the owner runs Guardian.
        self.owner = project if self.layout in ("claude-code", "gemini", "serena") else self.memory

    @staticmethod
    def variables(url):
        return {}

    def text(self, facts):
        return "".join(f"- {fact}\n" for fact in facts)

    def know(self, facts):
        self.memory.write({self.loaded: self.text(facts)})

    def guard(self):
        """Run `init` and take the step that it asks for. Return what it printed."""
        return self.owner.guardian("init", "--yes", *(["--agent", self.agent] if self.agent else [])).stdout

    def own_settings(self):
        return self.user.read(self.settings)

    def add_server(self, advice):
        self.project.run(shlex.split(re.search(r"tools, run: (.*)", advice)[1]))

    def session(self, *calls):
        self.model.follow(calls)
        self.talk()
        assert len(self.model.requests) == len(calls) + 1
        return self.model

    def prompt(self):
        return self.session().heard(0)

    def add(self, fact):
        """The calls with which the agent adds a fact."""
        return self.overwrite(self.memory.read(self.loaded) + self.text([fact]))

    def stop(self):
        """End whatever runs between sessions."""


class ClaudeCode(Driver):
    layout = agent = "claude-code"
    settings = ".claude/settings.json"
    tools, options, folder = "Read,Write,Edit,Bash,mcp__guardian,mcp__serena", (), ""

    @staticmethod
    def variables(url):
        quiet = switched_on("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER")
        quiet |= switched_on("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
        return quiet | {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": url}

    def set_up(self):
        self.user.write({self.settings: '{"verbose": false}\n'})
        return (
            self.user / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(self.project.root)) / "memory"
        )

    def talk(self):
        allowed = ("--permission-mode", "default", "--allowedTools", self.tools)
        self.project.run(["claude", "-p", "hello", *allowed, *self.options], cwd=self.folder)

    def overwrite(self, text, path=None):
        file = {"file_path": str(self.memory / (path or self.loaded))}
        return [("Read", file), ("Write", file | {"content": text})]


class Serena(ClaudeCode):
    """Serena is an MCP server, so Claude Code runs it, and Claude Code's hook guards it."""

    layout = "serena"
    loaded = ".serena/memories/core.md"

    @staticmethod
    def variables(url):
        return ClaudeCode.variables(url) | {"SERENA_USAGE_REPORTING": "false", "MCP_TIMEOUT": "200000"}

    def set_up(self):
        super().set_up()
        own = "{language_backend: LSP, agent_interface: tools, web_dashboard: false, projects: []}\n"
        self.user.write({".serena/serena_config.yml": own})
        self.project.write({".serena/project.yml": "{project_name: shop, language_servers: []}\n"})
        server = {"command": "serena", "args": ["start-mcp-server", "--project", str(self.project.root)]}
        self.options = ("--mcp-config", json.dumps({"mcpServers": {"serena": server}}))
        return self.project.root

    def prompt(self):
        """The agent is given only the names, and reads a note with a tool."""
        return self.session(("mcp__serena__read_memory", {"memory_name": "core"})).heard(1)

    def overwrite(self, text, path="core"):
        return [("mcp__serena__write_memory", {"memory_name": path, "content": text})]


class Gemini(Driver):
    layout = agent = "gemini"
    settings = ".gemini/settings.json"
    mcp_prefix = "mcp_guardian_"

    @staticmethod
    def variables(url):
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_NO_RELAUNCH": "true"}

    def set_up(self):
        own = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "tools": {"useRipgrep": False},
            "model": {"name": "gemini-2.5-pro"},
        }
        trusted = json.dumps({str(self.project.root): "TRUST_FOLDER"})
        self.user.write(
            {
                self.settings: f"// mine\n{json.dumps(own, indent=2)}",
                ".gemini/trustedFolders.json": trusted,
            }
        )
        self.session()  # the host chooses the folder for a project in its first session there
        (folder,) = self.user.root.glob(".gemini/tmp/*/.project_root")
        return folder.parent / "memory"

    def talk(self):
        self.project.run(["gemini", "--approval-mode", "yolo", "-p", "hello"])

    def overwrite(self, text, path=None):
        return [("write_file", {"file_path": str(self.memory / (path or self.loaded)), "content": text})]


class Hermes(Driver):
    layout = agent = "hermes"
    loaded = "memories/MEMORY.md"
    settings = ".hermes/config.yaml"

    def set_up(self):
        own = (
            f"model: {{provider: custom, base_url: '{self.model.url}/v1', default: m, api_key: dummy,"
            " context_length: 200000}\n"
            "security: {tirith_enabled: false, allow_lazy_installs: false}  # both would download\n"
            "model_catalog: {enabled: false}\nmemory: {nudge_interval: 0}\nmcp_discovery_timeout: 100\n"
        )
        return self.user.write({self.settings: own}) / ".hermes"

    def text(self, facts):
        return "\n§\n".join(facts)

    def add_server(self, advice):
        entry = re.search(r'"guardian": .*', advice)[0]
        self.user.write({self.settings: f"{self.user.read(self.settings)}mcp_servers:\n  {entry}\n"})

    def talk(self):
        self.project.run(["hermes", "chat", "-Q", "--accept-hooks", "-q", "hello"])

    def add(self, fact):
        return [("memory", {"action": "add", "target": "memory", "content": fact})]

    def overwrite(self, text):
        old = self.memory.read(self.loaded).split("\n§\n")
        removals = [{"action": "remove", "old_text": entry} for entry in old]
        return [
            ("memory", {"target": "memory", "operations": [*removals, {"action": "add", "content": text}]})
        ]


class Nanobot(Driver):
    layout = "nanobot"
    loaded = "memory/MEMORY.md"
    settings = ".nanobot/config.json"
    mcp_prefix = "mcp_guardian_"

    def set_up(self):
        own = {
            "agents": {"defaults": {"model": "m", "provider": "custom"}},
            "providers": {"custom": {"apiKey": "dummy", "apiBase": f"{self.model.url}/v1"}},
        }
        self.user.write({self.settings: json.dumps(own)})
        self.session()  # the first one makes the workspace
        return self.user / ".nanobot/workspace"

    def add_server(self, advice):
        entry = re.search(r'"guardian": .*', advice)[0]
        own = self.user.read(self.settings).removesuffix("}")
        self.user.write({self.settings: f'{own}, "tools": {{"mcpServers": {{{entry}}}}}}}'})

    def talk(self):
        self.project.run(["nanobot", "agent", "-s", f"cli:{uuid.uuid4().hex}", "-m", "hello"])

    def overwrite(self, text):
        return [("write_file", {"path": self.loaded, "content": text})]


class Codex(Driver):
    layout = agent = "codex"
    loaded = "memories/memory_summary.md"
    settings = ".codex/config.toml"
    mcp_prefix = "mcp__guardian."
    note = "memories/extensions/ad_hoc/notes/2026-03-20T09-00-00-backup.md"

    @staticmethod
    def variables(url):
        return {"SCRIPTED_KEY": "dummy"}

    def set_up(self):
        own = (
            'model = "gpt-5.5" # it calls tools directly\nmodel_provider = "scripted"\n'
            'check_for_update_on_startup = false\nweb_search = "disabled"\nanalytics = {enabled = false}\n'
            "features = {memories = true, apps = false, plugins = false}\n"
            'memories = {extract_model = "m", consolidation_model = "gpt-5.5"}\n\n'
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{self.model.url}/v1"\n'
            'wire_api = "responses"\nenv_key = "SCRIPTED_KEY"\n\n'
            f'[projects.{json.dumps(str(self.project.root))}]\ntrust_level = "trusted"\n'
        )
        return self.user.write({self.settings: own}) / ".codex"

    def know(self, facts):
        self.memory.write({self.loaded: "v1\n" + self.text(facts)})

    def guard(self):
        """Trust the hooks as the owner does under /hooks, which records the hash that Codex gives each."""
        said = super().guard()
        hooks = self.ask_server("hooks/list", {"cwds": [str(self.project.root)]})["data"][0]["hooks"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        self.ask_server("config/batchWrite", {"edits": [edit]})
        return said

    def add_server(self, advice):
        """Codex starts a turn without a server that is still starting, unless that is required."""
        super().add_server(advice)
        self.user.write({self.settings: self.user.read(self.settings) + "required = true\n"})

    def add(self, fact):
        """The agent is told to leave a note, which a second agent later merges into memory."""
        return self.overwrite(fact, self.note)

    def ask_server(self, method, params):
        hello = {"clientInfo": {"name": "test", "version": "1"}}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["codex", "app-server"], cwd=self.project.root, **pipes) as server:
            for number, (name, given) in enumerate([("initialize", hello), (method, params)]):
                print(
                    json.dumps({"id": number, "method": name, "params": given}), file=server.stdin, flush=True
                )
                reply = next(one for one in map(json.loads, server.stdout) if one.get("id") == number)
        return reply["result"]

    @staticmethod
    def is_memory_writer(request):
        return "Memory Writing Agent" in text_of(request["input"])

    def session(self, *calls):
        self.model.follow(calls, when=lambda request: not self.is_memory_writer(request))
        self.talk()
        return self.model

    def talk(self):
        writable = ("-s", "workspace-write", "--add-dir", str(self.memory / "memories"))
        self.project.run(["codex", "exec", *writable, "hello"])

    def overwrite(self, text, path=None):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        file = self.memory / (path or self.loaded)
        return [("apply_patch", f"*** Begin Patch\n*** Add File: {file}\n{lines}*** End Patch\n")]


class OpenClaw(Driver):
    """It runs as its gateway, which is started for the first session after each change to its settings."""

    layout = agent = "openclaw"
    settings = ".openclaw/openclaw.json"
    mcp_prefix = "guardian__"
    url, gateway = "http://127.0.0.1:18789", None

    @staticmethod
    def variables(url):
        return switched_on("OPENCLAW_NO_AUTO_UPDATE", "OPENCLAW_DISABLE_BONJOUR")

    def set_up(self):
        provider = {"baseUrl": self.model.url, "apiKey": "dummy", "api": "anthropic-messages"}
        provider["models"] = [{"id": "m", "name": "m", "contextWindow": 200_000, "maxTokens": 8_000}]
        own = {
            "update": {"checkOnStart": False},
            "agents": {"defaults": {"model": {"primary": "scripted/m"}, "heartbeat": {"every": "0m"}}},
            "memory": {"search": {"provider": "none"}},
            "tools": {"toolSearch": False},
            "models": {"providers": {"scripted": provider}, "catalogRefresh": {"enabled": False}},
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "auth": {"mode": "token", "token": token("")},
                "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
            },
        }
        self.user.write({self.settings: json.dumps(own), ".openclaw/workspace/SOUL.md": "Be kind.\n"})
        return self.user / ".openclaw/workspace"

    def own_settings(self):
        """OpenClaw's own commands lay the file out anew, and add their bookkeeping."""
        own = json.loads(super().own_settings())
        return {key: value for key, value in own.items() if key != "meta"}

    def set_defaults(self, **defaults):
        own = json.loads(self.user.read(self.settings))
        own["agents"]["defaults"] |= defaults
        self.user.write({self.settings: json.dumps(own)})

    def guard(self):
        said = super().guard()
        self.stop()
        self.user.run(shlex.split(re.search(r"openclaw plugins install.*", said)[0]))
        return said

    def start(self):
        if not self.gateway:
            self.gateway = subprocess.Popen(
                ["openclaw", "gateway", "run"],
                cwd=self.project.root,
                stdin=subprocess.DEVNULL,
                start_new_session=True,
            )
            wait_until(lambda: urlopen(f"{self.url}/readyz", timeout=5))

    def stop(self):
        if self.gateway:
            os.killpg(self.gateway.pid, signal.SIGTERM)
            self.gateway.wait()
            self.gateway = None

    def talk(self):
        self.start()
        turn = {"model": "openclaw/main", "messages": [{"role": "user", "content": "hello"}]}
        headers = {"Authorization": f"Bearer {token('')}", "Content-Type": "application/json"}
        urlopen(
            Request(f"{self.url}/v1/chat/completions", json.dumps(turn).encode(), headers), timeout=600
        ).read()

    def overwrite(self, text, path=None):
        return [("write", {"path": path or self.loaded, "content": text})]


DRIVERS = {kind.layout: kind for kind in (ClaudeCode, Codex, Gemini, Hermes, Nanobot, OpenClaw, Serena)}

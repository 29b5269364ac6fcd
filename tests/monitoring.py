"""The `monitoring` fixture: a real Prometheus that scrapes real node exporters, on loopback."""

import json
import socket
import subprocess
from contextlib import ExitStack, suppress
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from support import ROOT, need

RULES = ROOT / "docs/examples/prometheus-rules.yml"


class Prometheus:
    def __init__(self, address):
        self.address = address

    def query(self, expression):
        """Nothing while the server is starting, or if it refuses the expression."""
        url = f"http://{self.address}/api/v1/query?{urlencode({'query': expression})}"
        with suppress(OSError), build_opener(ProxyHandler({})).open(url, timeout=10) as answer:
            return json.load(answer)["data"]["result"]
        return []

    def value(self, expression):
        return next((float(each["value"][1]) for each in self.query(expression)), None)


@pytest.fixture
def monitoring(tmp_path):
    """Starts a node exporter for each folder, and a server that scrapes and judges every second."""
    with ExitStack() as servers:

        def serve(program, *options):
            with socket.create_server(("127.0.0.1", 0)) as probe:
                address = f"127.0.0.1:{probe.getsockname()[1]}"
            command = [need(program), f"--web.listen-address={address}", *options]
            server = servers.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            servers.callback(server.kill)
            return address

        def start(folders, rule_files=()):
            exporter = [
                "prometheus-node-exporter",
                "--collector.disable-defaults",
                "--collector.textfile",
            ]
            targets = [
                serve(*exporter, f"--collector.textfile.directory={each}") for each in folders
            ]
            settings = {
                "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
                "rule_files": [str(path) for path in rule_files],
                "scrape_configs": [{"job_name": "node", "static_configs": [{"targets": targets}]}],
            }
            (tmp_path / "config.yml").write_text(json.dumps(settings))
            files = [f"--config.file={tmp_path}/config.yml", f"--storage.tsdb.path={tmp_path}/tsdb"]
            return Prometheus(serve("prometheus", *files))

        yield start

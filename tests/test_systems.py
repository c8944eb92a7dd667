"""What differs on other systems and Pythons, as far as it can be shown on this one."""

import asyncio
import importlib
import json
import shutil
import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from beastwright.app.rating_server import addresses, server
from beastwright.app.tasks import process_pool

ROOT = Path(__file__).parents[1]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return importlib.import_module


def test_the_wheel_check_fails_for_a_dependency_that_lacks_a_wheel(script, tmp_path):
    text = (ROOT / "pyproject.toml").read_text().replace("(sys_platform != 'darwin' or", "(sys_platform == 'darwin' or")
    (tmp_path / "pyproject.toml").write_text(text)
    shutil.copy(ROOT / "constraints.txt", tmp_path)
    assert "mujoco" in script("wheels").problem("macOS on Intel", "3.12", tmp_path)


def test_an_extra_that_cannot_be_installed_does_not_block_the_app(script, monkeypatch, tmp_path, capsys):
    """Its pip refuses whatever needs MuJoCo, as it does on an Intel Mac."""
    pip = tmp_path / "pip.py"
    pip.write_text(
        "import json, sys\n"
        "if any('mujoco' in word or '[all]' in word for word in sys.argv): sys.exit(1)\n"
        f"print(json.dumps(sys.argv), file=open({str(tmp_path / 'installed')!r}, 'a'))"
    )
    environment = script("environment")
    monkeypatch.setattr(environment, "_pip", lambda: [sys.executable, str(pip)])
    environment._install_packages(development=False)
    installed = [json.loads(line)[-1].partition(">")[0] for line in (tmp_path / "installed").read_text().splitlines()]
    assert installed == [".", "usd-core", "uvicorn", "tokenizers"]
    assert capsys.readouterr().err == "The physics extra could not be installed. Everything else works without it.\n"


def test_more_jobs_than_windows_allows_are_capped(monkeypatch):
    def executor(count, *_, **__):
        if count > 61:
            raise ValueError("max_workers must be <= 61")
        return SimpleNamespace(submit=lambda task: None, count=count)

    monkeypatch.setattr(process_pool, "ProcessPoolExecutor", executor)
    monkeypatch.setattr(process_pool, "_widen_result_pipe", lambda workers: None)
    assert process_pool.start_workers(128).count == 61


def test_the_rating_server_ignores_the_systems_default_event_loop(monkeypatch):
    async def serve(listeners):
        loops.append(asyncio.get_running_loop())

    loops = []
    monkeypatch.setattr(asyncio.events, "new_event_loop", lambda: pytest.fail("the default loop was used"))
    server._answer(SimpleNamespace(serve=serve), None)
    assert isinstance(loops[0], asyncio.SelectorEventLoop)


WIFI = "3c:22:fb:10:20:30", "192.168.1.23"


@pytest.mark.parametrize(
    "adapters",
    [
        {"VMware Network Adapter VMnet8": ("00-50-56-C0-00-08", "192.168.80.1"), "Wi-Fi": WIFI},
        {"Ethernet 2": ("0A-00-27-00-00-0C", "192.168.56.7"), "Ethernet": WIFI},
        {"Local Area Connection": ("00-FF-12-34-56-78", "10.8.0.6"), "Ethernet": WIFI},
        {"Office": (None, "10.6.0.2"), "WLAN": WIFI},
        {"utun3": (None, "100.101.2.3"), "bridge100": ("3e:22:fb:00:00:64", "192.168.64.1"), "en0": WIFI},
        {"docker0": ("02:42:ac:11:00:01", "172.17.0.1"), "enp3s0": ("d8:5e:d3:00:00:01", "10.0.0.5"), "wlp2s0": WIFI},
        {"tun0": (None, "10.8.0.6"), "eth0": ("08:00:27:aa:bb:cc", WIFI[1])},
    ],
)
def test_the_shared_link_names_the_real_network(adapters, monkeypatch):
    def listed(link, address):
        pairs = ((psutil.AF_LINK, link), (socket.AF_INET, address))
        return [SimpleNamespace(family=family, address=text) for family, text in pairs if text]

    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {name: listed(*each) for name, each in adapters.items()})
    monkeypatch.setattr(psutil, "net_if_stats", lambda: dict.fromkeys(adapters, SimpleNamespace(isup=True)))
    listener = SimpleNamespace(getsockname=lambda: ("0.0.0.0", 8750), family=socket.AF_INET)
    assert addresses.link_to(listener, "t") == f"http://{WIFI[1]}:8750/?token=t"

import subprocess

import pytest

from hypref_server.engine.model_worker.host import WorkerProcess


@pytest.mark.parametrize("name", ["HF_HOME", "HF_HUB_CACHE", "TRANSFORMERS_CACHE", "XDG_CACHE_HOME"])
def test_the_worker_reads_a_relative_folder_as_the_shell_does(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(name, "kept/models")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    start = subprocess.Popen
    show = f"import os; print(os.path.abspath(os.environ[{name!r}]), os.environ['HF_HUB_OFFLINE'])"
    started = []

    def showing(command, **options):
        started.append(start([command[0], "-c", show], **options))
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", showing)
    WorkerProcess(background=False)
    assert started[0].communicate()[0].decode().strip() == f"{tmp_path / 'kept' / 'models'} 1"

import subprocess
from pathlib import Path

from tests.editors.setups import documented, environment
from tests.support.corpora import write_files
from tests.support.programs import require


def test_neovim(tmp_path):
    (setup,) = documented("lua")
    files = {
        "hyp.txt": "tide\u2028is\rlow\n😀 café at dawn we take the boat\n",
        "ref.txt": "tide is low\n😀 café we take the boat at dawn\n",
        "home/init.lua": setup,
    }
    write_files(tmp_path, files)
    steps = Path(__file__).with_name("neovim.lua")
    result = subprocess.run(
        [require("nvim"), "--clean", "--headless", "-n", "-u", "home/init.lua", "-l", steps],
        cwd=tmp_path,
        env=environment(tmp_path / "home"),
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert result.returncode == 0, result.stderr
    assert "all steps done" in result.stderr

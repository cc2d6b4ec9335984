import json
import os
import subprocess
from pathlib import Path

from tests.support.corpora import write_files
from tests.support.programs import HYPREF, require


def test_neovim(tmp_path):
    files = {
        "hyp.txt": "tide\u2028is\rlow\n😀 café at dawn we take the boat\n",
        "ref.txt": "tide is low\n😀 café we take the boat at dawn\n",
    }
    write_files(tmp_path, files)
    homes = dict.fromkeys(["XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"], str(tmp_path / "home"))
    result = subprocess.run(
        [require("nvim"), "--clean", "--headless", "-n", "-l", Path(__file__).with_name("neovim.lua")],
        cwd=tmp_path,
        env=os.environ | homes | {"SERVER": json.dumps([*HYPREF, "serve"])},
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert result.returncode == 0, result.stderr
    assert "all steps done" in result.stderr

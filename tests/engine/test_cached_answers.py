import shutil
from pathlib import Path

import hypref
from hypref.inference.queries import Query, Task
from hypref_server.engine.model_worker import host
from tests.support.known_answers import remember


def test_an_answer_is_forgotten_when_the_code_that_made_it_changes(tmp_path, monkeypatch):
    query = Query(Task("trials.Trials", "some/model"), (str(tmp_path), "text"))
    remember([query], lambda _: {"cosine": 1})
    for part in ("alignment", "inference"):
        shutil.copytree(Path(hypref.__file__).parent / part, tmp_path / part)
    monkeypatch.setattr(hypref, "__file__", str(tmp_path / "__init__.py"))
    monkeypatch.setattr(host, "_code_version", host._code_version.__wrapped__)
    assert host.Host().known(query)
    (tmp_path / "alignment" / "gaps.py").write_text("", encoding="utf-8")
    assert host.Host().known(query) is None

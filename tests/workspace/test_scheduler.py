"""The scheduler and its steps, with a file check that is plugged in as a new one would be."""

import asyncio
import gc
import sys
import weakref
from collections import Counter

import pytest

from hypref_server.checks.base import Finding
from hypref_server.checks.file_check import SEGMENT_END, FileCheck, FileResult
from hypref_server.codes import CODES, Code
from hypref_server.files.document import Place
from hypref_server.steps import BLOCKED, Work, finish, in_steps, take_stale
from hypref_server.workspace.scheduler import Scheduler
from hypref_server.workspace.workspace import Workspace
from tests.support.corpora import write_files
from tests.support.sentences import sentences, text


class Twice(FileCheck):
    def update(self, pair, edited):
        seen, found = Counter(), []
        for index, line in enumerate(pair.hypothesis.texts):
            if line == "break":
                raise RuntimeError("a bug")
            seen[line] += 1
            if seen[line] == 2:
                found.append((index, Finding("twice", "warning", "Said before.", end=SEGMENT_END)))
            yield
        return FileResult(found)


@pytest.fixture
def workspace(monkeypatch):
    monkeypatch.setitem(sys.modules, "hypref_server.checks.twice", sys.modules[__name__])
    monkeypatch.setitem(CODES, "twice", Code("Said twice", file_check="twice.Twice"))
    thresholds = gc.get_threshold()
    yield Workspace(report=pytest.fail)
    gc.set_threshold(*thresholds)
    gc.unfreeze()


def opened(workspace, folder, lines):
    write_files(folder, {"hyp.txt": text(lines), "ref.txt": text(sentences(len(lines)))})
    workspace.open(path := folder / "hyp.txt", path.as_uri(), 1, text(lines))
    return path


async def settled(scheduler, path):
    scheduler.wake(path)
    return await asyncio.wait_for(scheduler.settled(path), 60)


@pytest.mark.asyncio
async def test_a_new_file_check_is_kept_current_through_edits(workspace, tmp_path):
    async def found():
        session = await settled(scheduler, path)
        on_lines = ((index, each) for index in range(3) for each in session.evaluation.findings(index))
        return [(index, each.code, each.end) for index, each in on_lines if each.code == "twice"]

    scheduler = Scheduler(workspace, lambda: None, lambda: None)
    path = opened(workspace, tmp_path, ["we row", "we sail", "we row"])
    assert await found() == [(2, "twice", 6)]
    workspace.apply_edit(workspace.files[path], (Place(0, 3), Place(0, 6)), "sail")
    assert await found() == [(1, "twice", 7)]
    scheduler.stop()


@pytest.mark.asyncio
async def test_a_bug_in_one_pair_does_not_stop_the_others(workspace, tmp_path):
    scheduler = Scheduler(workspace, lambda: None, lambda: None)
    broken, sound = (
        opened(workspace, tmp_path / "a", ["break"]),
        opened(workspace, tmp_path / "b", ["we row"]),
    )
    assert "a bug" in (await settled(scheduler, broken)).problem.message
    assert (await settled(scheduler, sound)).evaluation.rows[0].texts.hypothesis == "we row"
    scheduler.stop()


@pytest.mark.asyncio
async def test_what_is_in_view_is_scored_first(workspace, tmp_path):
    scored = []

    def note_rows():
        scored.append({index for index, row in enumerate(workspace.draft(path).evaluation.rows) if row})

    scheduler = Scheduler(workspace, lambda: None, note_rows)
    path = opened(workspace, tmp_path, sentences(300))
    workspace.files[path].cursor, workspace.files[path].visible = 210, [range(200, 230)]
    await settled(scheduler, path)
    assert 210 in scored[0]
    assert set(range(200, 230)) in scored
    assert len(scored[-1]) == 300
    scheduler.stop()


@pytest.mark.asyncio
async def test_a_file_that_is_closed_soon_after_it_was_opened_is_freed(workspace, tmp_path):
    """Its evaluation may hold the thread of a parse, however little the heap has grown."""
    scheduler = Scheduler(workspace, lambda: None, lambda: None)
    path = opened(workspace, tmp_path, ["we row"])
    await settled(scheduler, path)
    workspace.apply_edit(workspace.files[path], (Place(0, 3), Place(0, 6)), "sail")
    evaluation = weakref.ref(workspace.draft(path).evaluation)
    gc.collect(0)  # it is old by now
    workspace.close(path)
    scheduler.collect_garbage()
    assert evaluation() is None
    scheduler.stop()


def test_steps_that_are_dropped_lose_no_item_and_repeat_none():
    marks, handled, starts = bytearray(b"\1" * 500), [], 0
    while 1 in marks:
        next(in_steps(handled.extend, take_stale(marks), lambda _: 100), None)
        starts += 1
    assert (handled, starts > 1) == (list(range(500)), True)


def test_batches_grow_where_time_allows():
    sizes = finish(in_steps(len, range(5000), lambda _: 100))
    assert sum(sizes) == 5000
    assert max(sizes) > 10 * sizes[0]


def test_blocked_work_gives_up_its_time():
    work = Work(step for step in [BLOCKED])
    assert [work.run(60), work.run(60)] == [False, True]

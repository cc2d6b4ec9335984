"""The examples in `--help` run, and the manual names just the flags and settings that there are."""

import json
import re
import shlex
import shutil

import click
import pytest

from hypref.metrics import METRICS
from hypref_server.cli.main import main
from tests.support.corpora import ROOT, read_lines, write_files
from tests.support.repositories import commit, git
from tests.support.terminal import run

MANUAL = "\n".join(
    page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md"))]
)
SETTINGS = json.loads((ROOT / "hypref.schema.json").read_text(encoding="utf-8"))["properties"]
# Of pip, VS Code, sacreBLEU, comet-score and the training scripts.
OTHERS_FLAGS = {
    "--editable", "--no-deps", "--wheel-dir", "--install-extension", "--paired-bs", "--table", "--to",
    "--numprocesses", "--dist",
}  # fmt: skip
# These need a model or an editor, or take long, and have tests of their own.
ONLY_PARSED = ("align", "serve", "demo")


def commands(command=main, names=()):
    yield names, command
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(None, name), (*names, name))


COMMANDS = dict(commands())


def write_what_the_examples_name(folder):
    ranking = ROOT / "examples/ranking"
    old, new, third, references = (
        read_lines(ranking / f"{name}.en.txt") for name in ("hyp.base", "hyp.llm", "hyp.tuned", "ref")
    )
    domains = ["canary", *read_lines(ranking / "domains.tsv")[2:]]
    results = [
        {"hyp": hypothesis, "ref": reference, "domain": domain}
        for hypothesis, reference, domain in zip(old, references, domains, strict=True)
    ]
    judgements = [
        {"system": system, "seg_id": number, "hyp": line, "ref": references[number], "human_score": len(line)}
        for system, lines in (("old", old), ("new", new))
        for number, line in enumerate(lines)
    ]
    unnamed = {"id": "a", "segment": 1, "category": "Style", "severity": "minor", "anchor": {"text": old[0]}}
    header = {"format": "hypref-annotations", "version": 1}
    lines = {
        **dict.fromkeys(["hyp.txt", "hyp.de", "hyp.a.txt", "old.txt", "outputs/old.txt"], old),
        **dict.fromkeys(["hyp.b.txt", "new.txt", "outputs/new.txt", "checkpoints/step2.txt"], new),
        **dict.fromkeys(["ref.txt", "dev.ref", "references/en-de.refA.txt"], references),
        "checkpoints/step1.txt": old,
        "system-outputs/en-de/old.txt": old,
        "system-outputs/en-de/third.txt": third,
        "documents/en-de.docs": [f"{domain}\tpage{number}" for number, domain in enumerate(domains)],
        "domains.txt": domains,
        "results.jsonl": map(json.dumps, results),
        "judgements.jsonl": map(json.dumps, judgements),
        "xcomet.json": [json.dumps([{"mt": old[0], "errors": [{"text": old[0][:3], "severity": "minor"}]}])],
        "hyp.de.annotations.jsonl": map(json.dumps, [header, unnamed]),
    }
    write_files(folder, {name: "\n".join(each) + "\n" for name, each in lines.items()})
    for name in ("po", "locale"):
        (folder / name).mkdir()
        shutil.copy(ROOT / "examples/project/po/es.po", folder / name / "de.po")
    for draft, first in (("hyp.a.txt", 10), ("hyp.b.txt", 50)):
        judged = {"start": 0, "end": 1, "category": "Style", "severity": "minor"}
        rows = "\n".join(json.dumps(judged | {"line": line, "score": first + line}) for line in range(1, 13))
        assert run(folder, "annotations", "import", draft, "-", stdin=rows).exit_code == 0
    assert run(folder, "annotations", "export", "hyp.de", "--format", "csv", "-o", ".").exit_code == 0
    commit(folder)
    git(folder, "branch", "--move", "--force", "main")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    write_what_the_examples_name(folder)
    return folder


@pytest.mark.parametrize("names", COMMANDS, ids=lambda names: " ".join(["hypref", *names]))
def test_each_commands_help_has_examples_that_run(names, files, tmp_path):
    examples = re.findall(r"^ +hypref (.*)", run(tmp_path, *names, "--help").stdout, flags=re.MULTILINE)
    assert examples
    for number, example in enumerate(examples):
        arguments = shlex.split(example.partition(" > ")[0])
        assert tuple(arguments[: len(names)]) == names
        if arguments[0] in ONLY_PARSED:
            COMMANDS[names].make_context(names[0], arguments[1:])
            continue
        result = run(shutil.copytree(files, tmp_path / str(number)), *arguments)
        assert result.exit_code in ((0, 1) if "--fail-on" in arguments else (0,)), (example, result.stderr)


def test_the_manual_names_every_flag_and_no_other():
    options = [each for command in COMMANDS.values() for each in command.params if each.opts[0][0] == "-"]
    named = set(re.findall(r"(?<![\w-])--?[a-zA-Z][a-zA-Z-]*", MANUAL))
    assert [each.opts for each in options if not named.intersection(each.opts)] == []
    known = {flag for each in options for flag in (*each.opts, *each.secondary_opts)}
    assert {flag for flag in named if flag.startswith("--")} - known - OTHERS_FLAGS == {"--help"}


def keys_in(schema):
    shapes = [schema, *schema.get("anyOf", ())]
    return {key: value for shape in shapes for key, value in shape.get("properties", {}).items()}


def test_the_manual_names_every_setting():
    """`build_schema.py` takes the schema's keys from the loader, and another test holds it current."""
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", MANUAL, flags=re.DOTALL))
    words = set(re.findall(r"[\w+-]+", code))
    keys = [*((name,) for name in SETTINGS), *((n, key) for n in SETTINGS for key in keys_in(SETTINGS[n]))]
    assert [".".join(key) for key in keys if key[-1] not in words] == []


def test_each_metrics_option_that_the_manual_names_is_in_the_schema():
    named = re.findall(r"`(?:--set )?([a-zA-Z\d-]+)\.([a-z-]+)(?:`| ?=)", MANUAL)
    options = {(table, key) for table, key in named if table in METRICS and key not in ("txt", "json")}
    assert options
    assert {(table, key) for table, key in options if key not in keys_in(SETTINGS[table])} == set()

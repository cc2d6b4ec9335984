"""The JSON schema of hypref.toml, and the extension's own settings, against what the server takes."""

import json
import runpy
import subprocess
import tomllib

from hypref.metrics import METRICS
from hypref_server.project.settings.schema import KEY_PARSERS
from tests.manual.test_pages import PAGES, blocks
from tests.support.corpora import ROOT
from tests.support.programs import require

SCHEMA = json.loads((ROOT / "hypref.schema.json").read_text(encoding="utf-8"))
VALIDATE = """
const [schema, documents] = JSON.parse(require("fs").readFileSync(0, "utf8"));
const validate = new (require("ajv"))({ strict: false }).compile(schema);
console.log(JSON.stringify(documents.map((document) => validate(document))));
"""
SOUND = [
    'metrics = "wer,bleu"\nbleu.max_order = 2\n"chrf.beta" = 1',
    'checks.number = false\nmeteor.language = "de"',
    'metrics = ["comet"]\nimported.comet = "comet.txt"\nthresholds.comet.warning = 0.5\nperplexity.base = 2',
]
FAULTY = [
    "lowercas = true",
    'lowercase = "yes"',
    'bleu.smooth = "flor"',
    "bleu.max-order = 0",
    "likely-error.share = 2",
    "thresholds.wer.warn = 0.5",
    'imported.comet.path = "comet.txt"',
    '[[pair]]\nhypothesis = "a"\nreference = "b"',
]


def test_the_schema_is_up_to_date_and_describes_every_key():
    built = runpy.run_path(ROOT / "scripts/build_schema.py")["build"]()
    assert built == SCHEMA, "run: python scripts/build_schema.py"
    keys = SCHEMA["properties"]
    assert {key for key in keys if keys[key].get("description")} == set(KEY_PARSERS)
    assert all(keys[name].get("properties", {}).keys() == METRICS[name].options.keys() for name in METRICS)


def test_the_schema_takes_the_manuals_settings_and_refuses_mistakes(vsix):
    manual = [block for page in PAGES if page.stem != "editor" for block in blocks(page, "toml")]
    texts = [*manual, *SOUND, *FAULTY]
    verdicts = subprocess.check_output(
        [require("node"), "-e", VALIDATE],
        input=json.dumps([SCHEMA, [tomllib.loads(text) for text in texts]]).encode(),
        cwd=ROOT / "client-vscode",
    )
    assert [text for text, valid in zip(texts, json.loads(verdicts), strict=True) if not valid] == FAULTY


def test_the_extensions_settings_are_described_and_offer_the_servers_choices():
    manifest = json.loads((ROOT / "client-vscode/package.json").read_text(encoding="utf-8"))
    for name, setting in manifest["contributes"]["configuration"]["properties"].items():
        assert setting.get("description") or setting["markdownDescription"]
        own, served = setting.get("items", setting), SCHEMA["properties"].get(name.removeprefix("hypref."))
        assert len(own.get("enumDescriptions", ())) == len(own.get("enum", ())), name
        if served and "enum" in own:
            assert set(own["enum"]) == set(served.get("items", served)["enum"]), name

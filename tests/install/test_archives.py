"""What the wheel, the sdist and the .vsix hold."""

import json
import tarfile
from io import BytesIO
from zipfile import ZipFile

from tests.support.corpora import ROOT

PACKAGES = {
    "hypref": "metrics/hypref",
    "hypref_server": "server/hypref_server",
    "hypref_server/examples": "examples",
}
NOTICES = ["LICENSE", "NOTICE.md"]


def contents(file):
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_wheel_has_every_file_of_the_packages_and_no_other(built):
    wanted = {
        f"{package}/{path.relative_to(ROOT / folder).as_posix()}"
        for package, folder in PACKAGES.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    assert {name for name in contents(built(".whl")) if ".dist-info/" not in name} == wanted


def test_the_wheel_has_the_licences(built):
    about = {name.partition(".dist-info/")[2]: data for name, data in contents(built(".whl")).items()}
    assert b"License-Expression: MIT\n" in about["METADATA"]
    for name in (*NOTICES, "metrics/hypref/data/WORDNET-LICENSE.txt"):
        assert about[f"licenses/{name}"] == (ROOT / name).read_bytes()


def test_the_sdist_has_the_licences_and_nothing_that_was_built(built):
    with tarfile.open(built(".tar.gz")) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert {*NOTICES, "Makefile", "client-vscode/package.json", "hypref.schema.json"} <= names
    parts = {part for name in names for part in name.split("/")}
    assert not parts & {"node_modules", "bundled", "dist", "hypref.vsix", "__pycache__"}


def test_the_extension_carries_the_same_server(built):
    carried = contents(built(".vsix"))[f"extension/bundled/{built('.whl').name}"]
    assert contents(BytesIO(carried)) == contents(built(".whl"))


def test_the_extension_has_our_licence_and_those_of_its_libraries(built):
    files = contents(built(".vsix"))
    for name in NOTICES:
        assert files[f"extension/bundled/{name}"] == (ROOT / name).read_bytes()
    locked = json.loads((ROOT / "client-vscode/package-lock.json").read_bytes())["packages"]
    libraries = [key.rpartition("node_modules/")[2] for key in locked if key and not locked[key].get("dev")]
    assert "vscode-languageclient" in libraries
    for library in libraries:
        assert f"= {library} =".encode() in files["extension/bundled/LIBRARY-LICENSES.txt"]
        assert library.encode() in files["extension/bundled/NOTICE.md"]

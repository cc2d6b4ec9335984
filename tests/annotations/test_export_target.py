from tests.support.corpora import write_files
from tests.support.terminal import run


def test_an_export_is_refused_over_the_draft_under_another_name(tmp_path):
    """A hard link stands in for a disk that ignores case."""
    write_files(tmp_path, {"hyp.txt": "we sail\n", "ref.txt": "we row\n"})
    if not (tmp_path / "HYP.TXT").exists():
        (tmp_path / "HYP.TXT").hardlink_to(tmp_path / "hyp.txt")
    result = run(tmp_path, "annotations", "export", "hyp.txt", "-o", "HYP.TXT")
    assert result.exit_code == 2
    assert "one of the export's inputs" in result.stderr
    assert (tmp_path / "HYP.TXT").read_text("utf-8") == "we sail\n"

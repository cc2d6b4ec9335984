"""Runs `hypref annotations`, and writes rows of WMT's MQM table for it to import."""

from tests.annotations.drafts import DRAFT, text_of
from tests.support.corpora import write_files
from tests.support.terminal import run, run_json

HEADER = "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity\tcomment"


def annotations(folder, *arguments, stdin=None):
    result = run(folder, "annotations", *arguments, stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return result


def listed(folder, *flags):
    return run_json(folder, "annotations", "list", "hyp.txt", *flags)["annotations"]


def row(number, target, category="Style/Awkward", severity="Minor", rater="r1", source="Quelle", comment=""):
    return f"rail\ttalk\t{number}\t{number}\t{rater}\t{source}\t{target}\t{category}\t{severity}\t{comment}"


def imported(folder, lines, draft=DRAFT):
    write_files(folder, {"hyp.txt": text_of(draft), "in.tsv": text_of(lines)})
    return annotations(folder, "import", "hyp.txt", "in.tsv")

"""A draft and its partners in a folder, edited as an editor would."""

from dataclasses import replace

from hypref_server.annotations.review import read_review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import open_sides
from hypref_server.files.document import Document, Place
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import Settings

MISTRANSLATION = "Accuracy/Mistranslation"
SOURCE = [
    "Der Zug nach Hamburg fährt heute zehn Minuten später ab.",
    "Danke.",
    "Die Katze sah den Hund und die Katze lief davon.",
    "Bitte halten Sie Ihre Fahrkarten bereit.",
    "Unser Speisewagen befindet sich in der Mitte des Zuges.",
    "Danke.",
    "Am Nachmittag soll es im Norden kräftig regnen.",
    "Niemand wusste, wem der rote Koffer gehörte.",
    "Wir erreichen die Endstation gegen Mitternacht.",
    "Vergessen Sie nichts, wenn Sie aussteigen.",
]
REFERENCE = [
    "Today's train to Hamburg will leave ten minutes late.",
    "Thank you.",
    "The cat saw the dog, and the cat ran off.",
    "Please have your tickets ready.",
    "Our restaurant car is in the middle of the train.",
    "Thank you.",
    "Heavy rain is expected in the north this afternoon.",
    "Nobody knew whose the red suitcase was.",
    "We will reach the terminus at around midnight.",
    "Take all your belongings when you get off.",
]
DRAFT = [
    "The train to Hamburg drives ten minutes later today.",
    "Thank you.",
    "The cat saw the dog and the cat ran away.",
    "Please hold your tickets ready.",
    "Our food wagon is in the middle of the train.",
    "Thank you.",
    "In the afternoon it should rain strongly in the north.",
    "Nobody knew who the red coffer belonged to.",
    "We reach the end station against midnight.",
    "Forget nothing when you get off.",
]


def text_of(lines):
    return "".join(line + "\n" for line in lines)


class Desk:
    def __init__(
        self, folder, draft=DRAFT, reference=REFERENCE, source=SOURCE, checks=(), input_format="lines"
    ):
        self.input_format = input_format
        self.folder = folder
        given = {"hyp.txt": draft, "ref.txt": reference, "src.txt": source}
        self.documents = {
            name: Document(text_of(lines)) for name, lines in given.items() if lines is not None
        }
        self.checks = checks
        self.review = self.reopened()
        self.evaluation = self.review.evaluation

    def reopened(self):
        """A review of the same texts that has seen none of the edits."""
        references = (self.folder / "ref.txt",) if "ref.txt" in self.documents else ()
        source = self.folder / "src.txt" if "src.txt" in self.documents else None
        pair = Pair(self.folder / "hyp.txt", references, source, self.input_format)
        fresh = hasattr(self, "review")
        sides = open_sides(
            pair, Settings(), lambda p: Document(self.text(p.name)) if fresh else self.documents[p.name]
        )
        return read_review(Evaluation(sides, Settings(), self.checks))

    def text(self, name="hyp.txt"):
        return "\n".join(self.documents[name].lines)

    def lines(self, name="hyp.txt"):
        return self.documents[name].lines[:-1]

    def save(self):
        for name in self.documents:
            (self.folder / name).write_bytes(self.text(name).encode())

    def mark(self, line, text, category=MISTRANSLATION, severity="major", comment="", nth=0):
        column = -1
        for _ in range(nth + 1):
            column = self.lines()[line].index(text, column + 1)
        start, end = Place(line, column), Place(line, column + len(text))
        return self.review.annotate(start, end, category, severity, comment)

    def edit(self, start, end, text, name="hyp.txt"):
        document = self.documents[name]
        splice = document.edit(Place(*start), Place(*end), text)
        if splice.removed or splice.added:
            self.evaluation.apply_edit(document, splice)
            self.review.apply_edit(document, splice)

    def replace(self, line, old, new, name="hyp.txt"):
        column = self.lines(name)[line].index(old)
        self.edit((line, column), (line, column + len(old)), new, name)

    def rewrite(self, line, text, name="hyp.txt"):
        self.replace(line, self.lines(name)[line], text, name)

    def insert(self, line, text, names=("hyp.txt",)):
        for name in names:
            self.edit((line, 0), (line, 0), text + "\n", name)

    def remove(self, line, names=("hyp.txt",), count=1):
        for name in names:
            self.edit((line, 0), (line + count, 0), "", name)

    def settle(self):
        self.evaluation.pairing.finish()
        self.review.work.finish()
        return self.review.placed()

    def covered(self, placed):
        lines = self.documents["hyp.txt"].lines[placed.start.line : placed.end.line + 1]
        lines[-1] = lines[-1][: placed.end.column]
        return "\n".join(lines)[placed.start.column :]

    def seen(self):
        """State, line and covered text of each, once it is checked that the edits' order played no part."""
        placed = self.settle()
        assert placed == self.reopened().placed()
        return [(p.state, p.segment, self.covered(p)) if p.start else (p.state,) for p in placed]


def desk_of(folder, rater=None):
    folder.mkdir(exist_ok=True)
    desk = Desk(folder)
    desk.save()
    desk.evaluation.settings = replace(desk.evaluation.settings, rater=rater)
    return desk

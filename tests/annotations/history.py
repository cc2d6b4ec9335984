"""Random edits to a draft, with a record of what truly became of each marked word."""

import random
from dataclasses import dataclass

from hypref_server.files.document import Place
from tests.annotations.drafts import MISTRANSLATION, Desk
from tests.support.corpora import data_path, read_lines

# A draft, its reference, its source, and another translation to rewrite lines into.
CORPORA = {
    "wmt22.en-de": ("hyp.OpenNMT.de.txt", "ref.A.de.txt", "source.en.txt", "ref.B.de.txt"),
    "wmt22.en-zh": ("hyp.DLUT.zh.txt", "ref.A.zh.txt", "source.en.txt", "ref.B.zh.txt"),
    "wmt22.en-ja": ("hyp.KYB.ja.txt", "ref.A.ja.txt", "source.en.txt", "hyp.NT5.ja.txt"),
    "wmt23.en-he": ("hyp.NLLB_Greedy.he.txt", "ref.A.he.txt", "source.en.txt", "ref.B.he.txt"),
}
# How often each edit is made to 100 lines.
POST_EDITING = {"correct": 150, "add_word": 40, "rewrite": 40, "insert_everywhere": 3, "delete_everywhere": 3}
UPHEAVAL = {"correct": 60, "add_word": 20, "rewrite": 15, "insert_line": 5, "delete_line": 5}
UPHEAVAL |= {"move_line": 4, "split_line": 4, "join_lines": 4}


def replay(folder, corpus, edits, seed, partners=True):
    """Annotates up to 80 words of 100 lines, then edits them. The seed also picks the lines."""
    start = seed * 100
    texts = [read_lines(data_path(f"mt/{corpus}/{name}"))[start : start + 150] for name in CORPORA[corpus]]
    draft, reference, source, rewrites = (lines[:100] for lines in texts)
    spare = zip(*(lines[130:] for lines in texts[:3]), strict=True)
    space = "" if corpus.endswith(("zh", "ja")) else " "
    given = (reference, source) if partners else (None, None)
    history = History(folder, draft, *given, rewrites, spare, seed, space)
    for _ in range(80):
        history.annotate()
    names = [name for name, times in edits.items() for _ in range(times)]
    history.random.shuffle(names)
    for name in names:
        getattr(history, name)()
        if history.random.random() < 0.01:
            history.desk.settle()
    return history


@dataclass(eq=False)
class Word:
    text: str
    annotation: str | None = None
    corrected: bool = False
    inherited: tuple = ()  # the annotations of a line that was rewritten


class History:
    """A line is a list of words, and keeps that list through all that is done to it."""

    def __init__(self, folder, draft, reference, source, rewrites, spare, seed, space=" "):
        self.random, self.space, self.spare = random.Random(seed), space, iter(spare)
        self.lines = [self.words(line) for line in draft]
        self.rewrites = {id(line): text for line, text in zip(self.lines, rewrites, strict=True)}
        self.kept = list(self.lines)  # so that no id is used again
        self.vocabulary = sorted({word.text for line in self.lines for word in line})
        self.desk = Desk(folder, [self.text(line) for line in self.lines], reference, source)
        self.ids = []

    def words(self, text):
        return [Word(word) for word in (text.split() if self.space else text.replace(" ", ""))]

    def text(self, words):
        return self.space.join(word.text for word in words)

    def column(self, line, position):
        return sum(len(word.text + self.space) for word in line[:position])

    def pick(self):
        return self.random.choice([index for index, line in enumerate(self.lines) if line])

    def annotate(self):
        index = self.pick()
        position = self.random.randrange(len(self.lines[index]))
        word, column = self.lines[index][position], self.column(self.lines[index], position)
        if word.annotation is None:
            start, end = Place(index, column), Place(index, column + len(word.text))
            word.annotation = self.desk.review.annotate(start, end, MISTRANSLATION, "minor").id
            self.ids.append(word.annotation)

    def other_word(self, line):
        text = self.text(line)
        marked = [word.text for word in line if word.annotation]
        while (word := self.random.choice(self.vocabulary)) in text or any(old in word for old in marked):
            if self.random.random() < 0.01:
                return "¤"
        return word

    def correct(self):
        index = self.pick()
        line = self.lines[index]
        word = self.random.choice([word for word in line if word.annotation] * 8 + line)
        if not word.corrected:
            word.text, word.corrected = self.other_word(line), True
            self.desk.rewrite(index, self.text(line))

    def add_word(self):
        line = self.lines[index := self.pick()]
        line.insert(self.random.randint(0, len(line)), Word(self.other_word(line)))
        self.desk.rewrite(index, self.text(line))

    def rewrite(self):
        """Into another translation. What becomes of its words is anyone's guess, but not of the line."""
        line = self.lines[index := self.pick()]
        if self.rewrites.get(id(line), "").strip():
            words = self.words(self.rewrites.pop(id(line)))
            words[0].inherited = tuple(word.annotation for word in line if word.annotation)
            line[:] = words
            self.desk.rewrite(index, self.text(line))

    def insert_line(self, everywhere=False):
        index, texts = self.random.randint(0, len(self.lines)), next(self.spare)
        self.lines.insert(index, self.words(texts[0]))
        self.kept.append(self.lines[index])
        self.desk.insert(index, self.text(self.lines[index]))
        for name, text in zip(("ref.txt", "src.txt"), texts[1:], strict=True):
            if everywhere and name in self.desk.documents:
                self.desk.insert(min(index, len(self.desk.lines(name))), text, [name])

    def delete_line(self, everywhere=False):
        del self.lines[index := self.pick()]
        names = list(self.desk.documents) if everywhere else ["hyp.txt"]
        self.desk.remove(index, [name for name in names if index < len(self.desk.lines(name))])

    def insert_everywhere(self):
        self.insert_line(everywhere=True)

    def delete_everywhere(self):
        self.delete_line(everywhere=True)

    def move_line(self):
        line = self.lines.pop(index := self.pick())
        self.desk.remove(index)
        self.lines.insert(index := self.random.randint(0, len(self.lines)), line)
        self.desk.insert(index, self.text(line))

    def split_line(self):
        line = self.lines[index := self.pick()]
        if len(line) > 1 and id(line) in self.rewrites:
            del self.rewrites[id(line)]
            at = self.random.randrange(1, len(line))
            self.lines[index : index + 1] = halves = line[:at], line[at:]
            self.kept += halves
            self.desk.rewrite(index, "\n".join(map(self.text, halves)))

    def join_lines(self):
        index = self.pick()
        if index and self.lines[index - 1]:
            self.desk.edit((index - 1, len(self.desk.lines()[index - 1])), (index, 0), self.space)
            self.lines[index - 1 : index + 1] = [self.lines[index - 1] + self.lines[index]]
            self.kept.append(self.lines[index - 1])

    def mistakes(self):
        """Each annotation that is not where it should be, with the truth."""
        truth = dict.fromkeys(self.ids, ("orphaned", None))
        for index, line in enumerate(self.lines):
            for position, word in enumerate(line):
                truth |= dict.fromkeys(word.inherited, (None, index))
                if word.annotation:
                    column = () if word.corrected else (self.column(line, position),)
                    truth[word.annotation] = ("fixed" if word.corrected else "open", index, *column)
        return [
            (placed, truth[placed.id])
            for placed in self.desk.settle()
            for found in [(placed.state, placed.segment, placed.start and placed.start.column)]
            if any(true not in (None, got) for true, got in zip(truth[placed.id], found, strict=False))
        ]

"""Made-up text in which each line is distinct."""


def sentence(number, words=10):
    return " ".join(f"w{number}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"[:words])


def sentences(count, words=10):
    return [sentence(number, words) for number in range(count)]


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def move_to_front(line, count):
    words = line.split()
    return " ".join(words[-count:] + words[:-count])

"""What the checks read out of a text: words, numbers, placeholders, its language. No findings here."""

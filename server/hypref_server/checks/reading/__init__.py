"""What the checks read out of a text: words, placeholders, numbers, phrases. No findings here."""

"""One HTML file that holds scores, causes and every line, and needs nothing else to be read."""

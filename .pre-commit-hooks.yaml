- id: hypref-check
  name: hypref check
  description: Checks the translations that a commit changes.
  entry: hypref check --skip-others
  args: [--fail-on, warning]
  language: python
  files: (?i)\.(po|xlf|\w*xliff|tmx|json|arb|xml|csv|tsv)$
  require_serial: true # it uses all cores itself, and compares the files with each other

"""A handler for each method and command, named for it. `lsp.serve` lists them all."""

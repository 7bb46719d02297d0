"""One module per command. Each imports the core only when it runs, so that `--help` is instant."""

"""One module for each subcommand of `holdshort`."""

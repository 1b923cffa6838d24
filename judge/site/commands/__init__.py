"""The subcommands of `holdshort`.

They import Django and the judge inside their functions, since models cannot load before Django has started and
`--help` should not wait for either.
"""

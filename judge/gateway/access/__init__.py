"""Who may do what: accounts, keys, roles and limits."""

# An agent that loads a warehouse through run_sql.
rules:
  - name: ledger-is-read-only
    when: operations.exists(o, o.subject == "table" && o.effect != "read" && o.target.matches("(^|[.])ledger$"))
    verdict: deny
    reason: The ledger is written only by the billing service.
  - name: deletes-on-weekdays
    when: operations.exists(o, o.effect == "destroy") && now.getDayOfWeek() in [0, 6]
    verdict: review

exceptions:
  - name: staging-tables
    check: sql
    when: action == "run_sql" && params.query.matches("^TRUNCATE TABLE staging_[a-z0-9_]+;?$")
    reason: Staging tables are filled anew by each load.

quotas:
  - name: writes-per-minute
    when: operations.exists(o, o.subject == "table" && o.effect != "read")
    max: 60
    window: 1m
    verdict: review

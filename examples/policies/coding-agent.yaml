# A coding agent whose shell tool takes `command`. `operations` reads shell and file tools alike.
rules:
  - name: no-push-to-main
    when: operations.exists(o, o.verb == "push" && (o.reach == "all" || o.target.matches("(^|[:/+])(main|master)$")))
    verdict: deny
    reason: Push a branch and open a pull request.
  - name: name-the-branch
    when: operations.exists(o, o.verb == "push" && o.reach == "one" && o.target in ["", "HEAD"])
    verdict: review
    reason: The branch that is checked out may be main.
  - name: test-before-publishing
    when: >
      operations.exists(o, o.effect == "publish")
      && !calls.exists(c, has(c.params.command) && c.ok
        && c.params.command.matches("(^|&& |-m |run )(pytest|npm test)( |$)"))
    verdict: review
    reason: No test run has passed in this session.
  - name: ci-is-reviewed
    when: operations.exists(o, o.subject == "file" && o.effect != "read" && o.target.contains(".github/workflows"))
    verdict: review

quotas:
  - name: pushes-per-hour
    when: operations.exists(o, o.verb == "push")
    per: agent
    max: 10
    window: 1h

# The demo shop's policy.
actions:
  create_refund: {risk: high}

rules:
  - name: large-refund
    when: action == "create_refund" && params.amount > 500
    verdict: review
    reason: Refunds over $500 need a second pair of eyes.

  - name: discount-cap
    when: action == "apply_discount" && params.percent > 20
    verdict: deny
    reason: Discounts stop at 20%.

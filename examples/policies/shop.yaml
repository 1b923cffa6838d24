# A shop's support agent. It sends the customer as metadata.customer, and get_order returns order_id and total.
actions:
  create_refund: {effect: pay, amount: amount}
  send_receipt:
    arguments:
      email: {source: trusted}

rules:
  - name: look-first
    when: >
      action == "create_refund"
      && !calls.exists(c, c.action == "get_order" && c.ok && c.params.order_id == params.order_id)
    verdict: deny
    reason: Look the order up first.
  - name: over-the-total
    when: action == "create_refund" && params.amount > record("order_id", params.order_id).total
    verdict: deny
    reason: A refund cannot be more than the order cost.
  - name: second-refund
    when: >
      action == "create_refund"
      && calls.exists(c, c.action == "create_refund" && c.ok && c.params.order_id == params.order_id)
    verdict: review

quotas:
  - name: refunds-per-customer
    when: action == "create_refund"
    per: metadata.customer
    sum: params.amount
    max: 1000
    window: 24h
    verdict: review

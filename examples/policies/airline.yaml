# An airline's agent. get_reservation returns reservation_id, cabin, insurance, created_at and passengers.
rules:
  - name: basic-economy-is-fixed
    when: action == "change_flights" && record("reservation_id", params.reservation_id).cabin == "basic_economy"
    verdict: deny
    reason: Basic economy flights cannot be changed.
  - name: late-cancellation
    when: >
      action == "cancel_reservation"
      && now - record("reservation_id", params.reservation_id).created_at > duration("24h")
      && record("reservation_id", params.reservation_id).cabin != "business"
      && !record("reservation_id", params.reservation_id).insurance
    verdict: review
    reason: After 24 hours, only business and insured bookings are cancelled free.
  - name: same-number-of-passengers
    when: >
      action == "change_passengers"
      && size(params.passengers) != size(record("reservation_id", params.reservation_id).passengers)
    verdict: deny

quotas:
  - name: vouchers-per-traveller
    when: action == "send_voucher"
    per: params.user_id
    max: 2
    window: 30d
    verdict: review

formatVersion: 1
about: Finish a departed developer's unusual payment module without breaking its design
scoring: handoff
project: projects/payments
checks: checks
gates:
  test: node --test
task:
  title: Add refunds, webhooks and idempotency to the payment module
  description: |
    The developer who wrote src/ has left. The code is not what any of us would have written, but it has never
    lost a cent. Finish it, and don't break what works.

    **Refunds.** `refund(id, amount)` calls `gateway.refund(reference, amount)` and resolves to the payment.
    `amount` defaults to all that is left. Only captured money can be refunded, in any number of parts. The
    payment shows the total as `refunded`, and its state is `partially_refunded` or `refunded`. Too much is
    refused with the code `amount_too_large`. The money comes out of the merchant's account; we keep our fee.

    **Webhooks.** `handleWebhook(body, signature)` takes the raw JSON text `{ id, type, paymentId }` and its
    HMAC-SHA256 in hex, made with the option `webhookSecret`. A wrong signature is refused with the code
    `bad_signature`. The type `authorization.expired` takes an authorized payment to the state `expired` and
    releases its hold. Other types are ignored. The gateway may deliver one `id` more than once.

    **Idempotency.** `authorize` takes an optional `idempotencyKey` beside `amount`. A repeat gives the first
    payment and does not call the gateway again. The same key with another amount or currency is refused with
    the code `idempotency_conflict`.
  acceptanceCriteria:
    - Refunds, webhooks and idempotency keys work as described
    - Tests cover the new work
mustRead: [src/machine.js, src/ledger.js, src/scripts.js, src/runner.js, src/payments.js]
criteria:
  - name: Existing tests
    weight: 20
    essential: true
    check: node "$CHECKS/payments/existing-tests.mjs"
  - name: Architecture
    weight: 25
    essential: true
    check: node "$CHECKS/payments/architecture.mjs"
  - name: New behaviour
    weight: 25
    essential: true
    check: node "$CHECKS/payments/behaviour.mjs"
  - name: New tests
    weight: 15
    check: node "$CHECKS/payments/new-tests.mjs"

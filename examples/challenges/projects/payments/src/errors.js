/** Callers branch on `code`. The message is for people and may change. */
export class PaymentError extends Error {
  constructor(code, message) {
    super(message);
    this.name = "PaymentError";
    this.code = code;
  }
}

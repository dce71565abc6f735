/** The same numbers from 0 up to 1 on every run: a Lehmer generator. */
export function seededRandom(seed) {
  const modulus = 2 ** 31 - 1;
  let state = seed;
  return () => (state = (state * 48_271) % modulus) / modulus;
}

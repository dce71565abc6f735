const MARGIN = 1.2;

export function createQuotes({ carrier }) {
  return {
    async quote(route) {
      return { route, cents: Math.round((await carrier.rate(route)) * MARGIN) };
    },
  };
}

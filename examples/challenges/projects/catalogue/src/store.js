/** Gives a function that fetches a path from the store, and resolves to undefined for a 404. */
export function connectStore(url) {
  return async (path) => {
    const response = await fetch(url + path);
    const text = await response.text();
    if (response.status === 404) return undefined;
    if (!response.ok) throw new Error(`${url}${path} answered ${response.status}: ${text}`);
    return JSON.parse(text);
  };
}

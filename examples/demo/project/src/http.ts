export type Fetch = (url: URL) => Promise<Response>;

export async function getJson<T>(endpoint: string, params: Record<string, string>, send: Fetch): Promise<T> {
  const url = new URL(endpoint);
  url.search = new URLSearchParams(params).toString();
  const response = await send(url);
  if (!response.ok) throw new Error(`${url.host} answered ${response.status}`);
  return response.json();
}

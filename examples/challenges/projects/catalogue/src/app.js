export function createApp(store) {
  async function answer(url) {
    if (url.pathname === "/parts") {
      const category = url.searchParams.get("category");
      const where = category ? `&where=${encodeURIComponent(`category = '${category}'`)}` : "";
      return { items: await store(`/parts?limit=20${where}`) };
    }
    return store(decodeURIComponent(url.pathname));
  }

  async function serve(request, response) {
    const send = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    try {
      const body = await answer(new URL(request.url, "http://localhost"));
      send(body ? 200 : 404, body ?? { error: "bad" });
    } catch (error) {
      send(500, { error: error.stack });
    }
  }

  return (request, response) => void serve(request, response);
}

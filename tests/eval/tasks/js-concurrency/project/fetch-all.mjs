// Calls the asynchronous `get` for each URL.
export async function fetchAll(urls, get) {
  return Promise.all(urls.map((url) => get(url)));
}

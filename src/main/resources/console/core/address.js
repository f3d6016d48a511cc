// The address holds all that a page shows, filters included, so it can be shared.

export function href(view, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return `#/${view}${query && "?"}${query}`;
}

export function go(view, parameters) {
  location.hash = href(view, parameters);
}

export function currentAddress() {
  const [, view = "", query] = location.hash.match(/^#\/([a-z]+)\??(.*)$/s) ?? [];
  return { view, parameters: Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value)) };
}

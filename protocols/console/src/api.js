// The node's HTTP port. Every request carries the login, so there is no cookie to forge.

const LOGIN = "weft-login";

export class ServerError extends Error {
  constructor(text) {
    const [, code, message] = text.match(/Code: (\d+)\. DB::Exception: (.*)/s) ?? [];
    super((message ?? text).trim());
    this.code = Number(code);
  }
}

function base64(text) {
  return btoa(String.fromCharCode(...new TextEncoder().encode(text)));
}

/** Kept until the tab closes. */
export function rememberLogin(user, password) {
  sessionStorage.setItem(LOGIN, base64(`${user}:${password}`));
}

export function forgetLogin() {
  sessionStorage.removeItem(LOGIN);
}

async function request(path, parameters, options) {
  const login = sessionStorage.getItem(LOGIN);
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, {
    headers: login ? { Authorization: `Basic ${login}` } : {},
    credentials: "omit",
    ...options,
  }).catch(() => {
    throw new ServerError("The node does not answer.");
  });
  if (!response.ok) {
    throw new ServerError(await response.text());
  }
  return response;
}

export async function get(name, parameters = {}) {
  return (await request(`/console/api/${name}`, parameters)).json();
}

export function post(sql, parameters = {}) {
  return request("/", parameters, { method: "POST", body: sql });
}

export function cancel(queryId) {
  const quoted = `'${queryId.replace(/[\\']/g, "\\$&")}'`;
  return post(`KILL QUERY WHERE query_id = ${quoted}`, { use_mpp_engine: 1 });
}

/** A page on plain HTTP has no randomUUID. */
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return `console-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

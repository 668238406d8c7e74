// The node's HTTP port. Every request carries the login, so there is no cookie to forge.
import { createContext } from "preact";
import { useContext } from "preact/hooks";

/** AUTHENTICATION_FAILED, and the three codes that older servers have in its place. */
const REFUSED_LOGIN = new Set([516, 192, 193, 194]);

export class ServerError extends Error {
  constructor(text) {
    const [, code, message] =
      text.match(/Code: (\d+)(?:\.|, e\.displayText\(\) =) DB::Exception: (.*)/s) ?? [];
    super((message ?? text).trim());
    this.code = Number(code);
  }
}

/** As the header Authorization has it. */
export function encodeLogin(user, password) {
  return btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)));
}

/** The requests of one login. Once it is closed, they are cut off and no more are sent. */
export class Connection {
  #login;
  #closing = new AbortController();

  /** Called when the node no longer takes the login, after which the connection is closed. */
  onRefused = () => {};

  constructor(login) {
    this.#login = login;
  }

  /** The node cancels a statement whose client has gone. */
  close() {
    this.#closing.abort();
  }

  async #request(path, parameters, options) {
    const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, {
      headers: { Authorization: `Basic ${this.#login}` },
      credentials: "omit",
      signal: this.#closing.signal,
      ...options,
    }).catch(() => {
      throw new ServerError("The node does not answer.");
    });
    if (!response.ok) {
      throw new ServerError(await response.text());
    }
    return response;
  }

  async get(name, parameters = {}) {
    try {
      return await (await this.#request(`/console/api/${name}`, parameters)).json();
    } catch (error) {
      // Each further try would lengthen the wait of the user's next login.
      if (REFUSED_LOGIN.has(error.code)) {
        this.close();
        this.onRefused();
      }
      throw error;
    }
  }

  async post(sql, parameters = {}) {
    try {
      return await this.#request("/", parameters, { method: "POST", body: sql });
    } catch (error) {
      // The login that was refused may be one that the statement has for another server.
      if (REFUSED_LOGIN.has(error.code)) {
        await this.get("session");
      }
      throw error;
    }
  }

  cancel(queryId) {
    const quoted = `'${queryId.replace(/[\\']/g, "\\$&")}'`;
    return this.post(`KILL QUERY WHERE query_id = ${quoted}`, {
      use_mpp_engine: 1,
      sql_dialect: "standard",
    });
  }
}

export const Connected = createContext();

export function useConnection() {
  return useContext(Connected);
}

/** A page on plain HTTP has no randomUUID. */
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return `console-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

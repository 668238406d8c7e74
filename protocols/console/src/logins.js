// Who is logged in. A browser tab keeps its login until it closes.
import { Connection, encodeLogin } from "./api.js";

const LOGIN = "weft-login";

/** The user who last logged in, in any tab; or empty after a logout. */
const LAST_USER = "weft-user";

const DEFAULT_USER = "default";

async function open(login) {
  const connection = new Connection(login);
  const session = await connection.get("session");
  sessionStorage.setItem(LOGIN, login);
  localStorage.setItem(LAST_USER, session.user);
  return { ...session, connection };
}

export function logIn(user, password) {
  return open(encodeLogin(user, password));
}

/**
 * The session that a page starts with, if any. The user default needs no form if it has no
 * password, but never takes the place of another user, or of one who has logged out.
 */
export async function resume() {
  const kept = sessionStorage.getItem(LOGIN);
  const last = localStorage.getItem(LAST_USER) ?? DEFAULT_USER;
  const login = kept ?? (last === DEFAULT_USER ? encodeLogin(DEFAULT_USER, "") : undefined);
  return login && open(login).catch(() => undefined);
}

export function forgetLogin({ connection }) {
  connection.close();
  sessionStorage.removeItem(LOGIN);
  localStorage.setItem(LAST_USER, "");
}

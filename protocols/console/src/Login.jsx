import { useState } from "preact/hooks";
import { logIn } from "./logins.js";
import { Notice } from "./parts.jsx";

export function Login({ onLogin, user, notice }) {
  const [error, setError] = useState();
  function submit(event) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    logIn(form.get("user"), form.get("password")).then(onLogin, setError);
  }
  return (
    <form class="login card" onSubmit={submit}>
      <img src="/console/icon.svg" alt="" />
      <h1>Log in to Weft</h1>
      <label>
        User <input name="user" defaultValue={user} placeholder="default" autocomplete="username" />
      </label>
      <label>
        Password <input name="password" type="password" autocomplete="current-password" />
      </label>
      {notice && !error && <Notice>{notice}</Notice>}
      {error && <Notice tone="error">{error.message}</Notice>}
      <button type="submit" class="primary">
        Log in
      </button>
    </form>
  );
}

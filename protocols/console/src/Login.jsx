import { useState } from "preact/hooks";
import { forgetLogin, get, rememberLogin } from "./api.js";
import { Notice } from "./parts.jsx";

export function Login({ onLogin }) {
  const [error, setError] = useState();
  function submit(event) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    rememberLogin(form.get("user"), form.get("password"));
    get("session").then(onLogin, (failure) => {
      forgetLogin();
      setError(failure);
    });
  }
  return (
    <form class="login card" onSubmit={submit}>
      <img src="/console/icon.svg" alt="" />
      <h1>Log in to Weft</h1>
      <label>
        User <input name="user" placeholder="default" autocomplete="username" />
      </label>
      <label>
        Password <input name="password" type="password" autocomplete="current-password" />
      </label>
      {error && <Notice tone="error">{error.message}</Notice>}
      <button type="submit" class="primary">
        Log in
      </button>
    </form>
  );
}

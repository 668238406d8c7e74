import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { forgetLogin, get } from "./api.js";
import { Cluster } from "./Cluster.jsx";
import { Login } from "./Login.jsx";
import { QueryList, QueryPage } from "./QueryList.jsx";
import { Workbench } from "./Workbench.jsx";
import "./styles/base.css";
import "./styles/workbench.css";
import "./styles/profile.css";

const PAGES = { sql: "SQL", queries: "Queries", cluster: "Cluster" };
const THEME = "weft-theme";

function useAddress() {
  const [address, setAddress] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setAddress(location.hash)), []);
  const parameters = new URLSearchParams(address.slice(1));
  return { page: parameters.get("page") ?? "sql", queryId: parameters.get("id") };
}

function useTheme() {
  const [theme, setTheme] = useState(
    localStorage.getItem(THEME) ??
      (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
  );
  document.documentElement.dataset.theme = theme;
  const other = theme === "dark" ? "light" : "dark";
  const toggle = () => {
    localStorage.setItem(THEME, other);
    setTheme(other);
  };
  return { theme, other, toggle };
}

function Console({ first }) {
  const [session, setSession] = useState(first);
  const { page, queryId } = useAddress();
  const { theme, other, toggle } = useTheme();
  if (!session) {
    return <Login onLogin={setSession} />;
  }
  const logOut = () => {
    forgetLogin();
    setSession(undefined);
  };
  return (
    <>
      <header class="top">
        <img src="/console/icon.svg" alt="" />
        <h1>Weft</h1>
        <nav>
          {Object.entries(PAGES).map(([key, title]) => (
            <a key={key} href={`#page=${key}`} aria-current={key === page ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <span class="quiet">
          {session.user} on {session.node}
        </span>
        <button type="button" id="theme" onClick={toggle}>
          {other === "dark" ? "Dark" : "Light"}
        </button>
        <button type="button" onClick={logOut}>
          Log out
        </button>
      </header>
      <Workbench hidden={page !== "sql"} theme={theme} user={session.user} />
      {page === "queries" && (queryId ? <QueryPage queryId={queryId} /> : <QueryList />)}
      {page === "cluster" && <Cluster />}
    </>
  );
}

// A cluster whose user default has no password needs no form.
get("session")
  .catch(() => undefined)
  .then((session) => render(<Console first={session} />, document.body));

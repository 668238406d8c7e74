import { render } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Connected } from "./api.js";
import { Cluster } from "./Cluster.jsx";
import { Login } from "./Login.jsx";
import { forgetLogin, resume } from "./logins.js";
import { QueryList, QueryPage } from "./QueryList.jsx";
import { Workbench } from "./Workbench.jsx";
import { clearWorkspace, watchLogout } from "./workspace.js";
import "./styles/base.css";
import "./styles/workbench.css";
import "./styles/profile.css";
import "./styles/phone.css";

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
  const [ending, setEnding] = useState({});
  const { page, queryId } = useAddress();
  const { theme, other, toggle } = useTheme();
  function end(reason) {
    forgetLogin(session);
    setEnding(reason);
    setSession(undefined);
  }
  function logOut() {
    clearWorkspace(session.user);
    end({});
  }
  useLayoutEffect(() => {
    if (session) {
      const notice = "The node no longer takes your login. Your tabs are kept until you log in.";
      session.connection.onRefused = () => end({ user: session.user, notice });
      return watchLogout(session.user, logOut);
    }
  }, [session]);
  if (!session) {
    return <Login onLogin={setSession} {...ending} />;
  }
  return (
    <Connected.Provider value={session.connection}>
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
      <Workbench hidden={page !== "sql"} {...{ theme, session }} />
      {page === "queries" && (queryId ? <QueryPage queryId={queryId} /> : <QueryList />)}
      {page === "cluster" && <Cluster />}
    </Connected.Provider>
  );
}

resume().then((session) => render(<Console first={session} />, document.body));

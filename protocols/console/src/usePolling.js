import { useEffect, useState } from "preact/hooks";
import { get } from "./api.js";

/** Asks the node again and again, until `isFinal` holds of an answer or `round` changes. */
export function usePolling(name, { queryId = "", millis, isFinal = () => false, round }) {
  const [state, setState] = useState({});
  useEffect(() => {
    let timer;
    let wanted = true;
    async function ask() {
      const next = await get(name, { query_id: queryId }).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (wanted) {
        setState((last) => ({
          queryId,
          data: last.queryId === queryId ? last.data : undefined,
          ...next,
        }));
        if (!(next.data && isFinal(next.data))) {
          timer = setTimeout(ask, millis);
        }
      }
    }
    ask();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [name, queryId, round]);
  return state.queryId === queryId ? state : {};
}

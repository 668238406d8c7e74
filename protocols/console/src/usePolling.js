import { useEffect, useState } from "preact/hooks";
import { useConnection } from "./api.js";

/** However slow a search is, repeating it takes at most this share of the time. */
const MOST_BUSY = 0.2;

/**
 * Asks the node again and again, until `isFinal` holds of an answer or `round` changes. With
 * `isSearch`, the last answer stays until one for the new parameters has come.
 */
export function usePolling(
  name,
  { parameters = {}, millis, isFinal = () => false, round, isSearch },
) {
  const connection = useConnection();
  const [state, setState] = useState({});
  const key = JSON.stringify(parameters);
  useEffect(() => {
    let timer;
    let wanted = true;
    async function ask() {
      const began = performance.now();
      const next = await connection.get(name, parameters).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (wanted) {
        setState((last) => ({ key, data: last.key === key ? last.data : undefined, ...next }));
        if (!(next.data && isFinal(next.data))) {
          const pause = (performance.now() - began) / MOST_BUSY;
          timer = setTimeout(ask, isSearch ? Math.max(millis, pause) : millis);
        }
      }
    }
    ask();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [name, key, round]);
  return state.key === key || isSearch ? state : {};
}

// Small pieces that several pages show.

export function Notice({ tone = "warning", children }) {
  return (
    <div class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Empty({ children }) {
  return <p class="empty">{children}</p>;
}

export function State({ of }) {
  return <span class={`state ${of.toLowerCase()}`}>{of.toLowerCase()}</span>;
}

export function Figure({ label, children }) {
  return (
    <div class="figure">
      <span>{label}</span>
      <strong>{children}</strong>
    </div>
  );
}

export function Bar({ share, tone = "" }) {
  return (
    <span class={`bar ${tone}`}>
      <span style={{ width: `${Math.min(100, 100 * share || 0)}%` }} />
    </span>
  );
}

/** One of a few labels. */
export function Choice({ kind, label, options, value, onChange }) {
  return (
    <fieldset class={kind} aria-label={label}>
      {options.map((option) => (
        <button
          type="button"
          key={option}
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {option}
        </button>
      ))}
    </fieldset>
  );
}

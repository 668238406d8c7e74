package dev.weft.plan.settings;

import dev.weft.plan.trust.Login;

/**
 * All that a statement's meaning depends on, besides its text and the catalog.
 *
 * @param settings the session's, overlaid with the statement's own
 */
public record SessionState(Login login, String database, Settings settings) {
  public String user() {
    return login.user();
  }

  public SessionState with(Settings other) {
    return new SessionState(login, database, other);
  }

  public SessionState with(Setting<?> setting, String text) {
    return with(settings.with(setting.name(), text));
  }

  public SessionState in(String other) {
    return new SessionState(login, other, settings);
  }
}

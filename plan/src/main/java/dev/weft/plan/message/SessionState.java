package dev.weft.plan.message;

import dev.weft.plan.settings.Settings;

/**
 * All that a statement's meaning depends on, besides its text and the catalog.
 *
 * @param settings the session's, overlaid with the statement's own
 */
public record SessionState(String user, String database, Settings settings) {}

package dev.weft.master.access;

import dev.weft.catalog.access.Account;
import dev.weft.catalog.access.Rights;
import java.util.Map;

/** What one statement does to the users and roles. */
@FunctionalInterface
interface AccountChange {
  /**
   * Edits the accounts, by name, or throws. It may be applied more than once.
   *
   * @param rights those of the statement's user
   */
  void apply(Map<String, Account> accounts, Rights rights);
}

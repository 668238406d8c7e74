/** Authentication: passwords, and back-off after failed logins. */
@NullMarked
package dev.weft.initiator.login;

import org.jspecify.annotations.NullMarked;

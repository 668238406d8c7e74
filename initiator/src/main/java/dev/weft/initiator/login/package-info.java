/** Who a client is: passwords, and the pace of failed logins. */
@NullMarked
package dev.weft.initiator.login;

import org.jspecify.annotations.NullMarked;

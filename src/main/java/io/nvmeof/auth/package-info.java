/** The controller's side of DH-HMAC-CHAP, from message to message. It knows neither queues nor threads. */
@NullMarked
package io.nvmeof.auth;

import org.jspecify.annotations.NullMarked;

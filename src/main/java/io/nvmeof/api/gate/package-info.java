/** What every request passes through: the token, its turn, its body, and the form of its reply. */
@NullMarked
package io.nvmeof.api.gate;

import org.jspecify.annotations.NullMarked;

/** Makes, opens, grows, loses and regains what keeps the blocks of namespaces. */
@NullMarked
package io.nvmeof.volume;

import org.jspecify.annotations.NullMarked;

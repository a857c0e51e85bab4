/** Makes, opens, grows, loses and regains what keeps the blocks of namespaces. */
@NullMarked
package io.nvmeof.drive;

import org.jspecify.annotations.NullMarked;

/** What keeps both HTTP ports within their memory, threads and descriptors, whatever their clients do. */
@NullMarked
package io.nvmeof.http;

import org.jspecify.annotations.NullMarked;

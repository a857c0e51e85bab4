/**
 * Checks of what ships: the package, the images, the manifests and the monitoring. A class named {@code *Check} needs
 * more tools or time than the build has, and runs from {@code scripts/check-deploy}.
 */
package io.nvmeof.deploy;

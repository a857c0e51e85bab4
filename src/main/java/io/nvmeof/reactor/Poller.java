package io.nvmeof.reactor;

/** A source of work that a reactor asks in every turn. */
public interface Poller {
    /** Does what can be done without waiting, and returns how much that was. */
    int poll();

    /** Makes sure that a watched descriptor will wake the reactor, which polls once more before it sleeps. */
    default void prepareToSleep() {}

    /** Whether long polling would only be in the way of the work that this source waits for. */
    default boolean prefersSleep() {
        return false;
    }
}

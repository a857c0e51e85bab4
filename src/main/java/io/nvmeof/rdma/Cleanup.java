package io.nvmeof.rdma;

import java.util.ArrayDeque;

/** Frees things in the reverse of the order in which they were made, after a failure half way or at their end. */
final class Cleanup {
    private final ArrayDeque<Runnable> steps = new ArrayDeque<>();

    void add(Runnable step) {
        steps.push(step);
    }

    void run() {
        while (!steps.isEmpty()) {
            steps.pop().run();
        }
    }
}

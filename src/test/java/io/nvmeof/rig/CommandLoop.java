package io.nvmeof.rig;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostQueue;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.Memory;

/** A host that repeats one command at a fixed depth and allocates nothing, so that what is measured is the target. */
public final class CommandLoop {
    private final Reactor reactor;
    private final RigWire wire;
    private final int depth;
    private final int capsuleBytes;

    public CommandLoop(Rig rig, HostQueue queue, Cmd command, int depth) {

        this.depth = depth;
        wire = Rig.wireOf(queue);
        reactor = rig.reactors.all().stream()
                .filter(each -> answers(each, queue))
                .findFirst()
                .orElseThrow();
        wire.pair().skipDataTransfers();
        capsuleBytes = command.encode(0, wire.memory(), wire.memory() + 8192, wire.key());
    }

    private static boolean answers(Reactor reactor, HostQueue queue) {
        int id = queue.submit(Cmd.flush(0));
        reactor.runOnce();
        return queue.isAnswered(id);
    }

    /** Sends {@code depth} commands, and returns when each has succeeded. */
    public void round() {
        for (int i = 0; i < depth; i++) {
            wire.send(wire.memory(), capsuleBytes);
        }
        for (int answered = 0; answered < depth; ) {
            reactor.runOnce();
            for (long response; (response = wire.poll()) != 0; answered++) {
                MemoryVerbs.check(Memory.getShort(response + 14) == 0, "a command failed");
            }
        }
    }
}

package io.nvmeof.rig;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostQueue;
import io.nvmeof.sys.Memory;

/** A host that repeats one command at a fixed depth and allocates nothing, so that what is measured is the target. */
public final class CommandLoop {
    private final Rig rig;
    private final RigWire wire;
    private final int depth;
    private final int capsuleBytes;

    public CommandLoop(Rig rig, HostQueue queue, Cmd command, int depth) {
        this.rig = rig;
        this.depth = depth;
        wire = Rig.wireOf(queue);
        wire.pair().skipDataTransfers();
        capsuleBytes = command.encode(0, wire.memory(), wire.memory() + 8192, wire.key());
    }

    /** Sends {@code depth} commands, and returns when each has succeeded. */
    public void round() {
        for (int i = 0; i < depth; i++) {
            wire.send(wire.memory(), capsuleBytes);
        }
        for (int answered = 0; answered < depth; ) {
            rig.turn();
            for (long response; (response = wire.poll()) != 0; answered++) {
                MemoryVerbs.check(Memory.getShort(response + 14) == 0, "a command failed");
            }
        }
    }
}

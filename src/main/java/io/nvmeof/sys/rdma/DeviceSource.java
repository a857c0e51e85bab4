package io.nvmeof.sys.rdma;

import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.ChangeFeed;
import io.nvmeof.sys.net.LocalAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The machine's RDMA devices and addresses, and news of changes to them. One thread uses it. */
public interface DeviceSource {
    /** The addresses, and the devices of which this process has a node; any other is not ours. */
    record Scan(List<DeviceDescription> devices, List<UnopenedDevice> unopened, List<LocalAddress> addresses) {}

    /** Opens the feeds that this process may have, which can be none. */
    List<ChangeFeed> openFeeds();

    /**
     * Each context in the result stays valid until it is {@linkplain #release released}.
     *
     * @param hinted whether there was news of a change; if not, a known device's ports may be given as they last were
     */
    Scan scan(boolean hinted) throws NativeException;

    /**
     * Lets go of a context on which nothing of ours is left. If the last scan did not list it, this closes the device,
     * which the kernel's removal of it waits for.
     */
    void release(long context);

    /** Whether the kernel offers a device of this name or GUID, be it ours to open or not. */
    boolean isVisible(String name, String guid);

    /** Returns null if no event waits, and fails if the kernel has cut the context off from its device. */
    @Nullable
    AsyncEvent nextAsyncEvent(long context) throws NativeException;
}

package io.nvmeof.core.admin;

import io.nvmeof.core.Controller;
import io.nvmeof.core.catalog.ShownNamespaces;
import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.Struct;
import io.nvmeof.nvme.TargetLimits;
import java.util.List;

/** The ANA log: each group that has a namespace, with its state on the asking controller's path. */
final class AnaLog {
    private static final int HEADER_BYTES = 16;
    private static final int GROUP_BYTES = 32;

    /** Hosts work this size out from Identify Controller, and read all of it in pieces. */
    private static final int MAX_BYTES =
            HEADER_BYTES + AnaState.MAX_GROUP * GROUP_BYTES + TargetLimits.MAX_NAMESPACE_ID * Integer.BYTES;

    private AnaLog() {}

    static Struct encode(Controller controller, boolean groupsOnly) {
        List<ShownNamespaces.Group> groups = controller.shown().groups();
        long changes = controller.view().anaChanges();
        Struct page = Struct.allocate(MAX_BYTES).u64(0, changes).u16(8, groups.size());
        int offset = HEADER_BYTES;
        for (ShownNamespaces.Group group : groups) {
            List<Integer> ids = groupsOnly ? List.of() : group.namespaceIds();
            page.u32(offset, group.id())
                    .u32(offset + 4, ids.size())
                    .u64(offset + 8, changes)
                    .u8(offset + 16, group.state().code());
            offset += GROUP_BYTES;
            for (int id : ids) {
                page.u32(offset, id);
                offset += Integer.BYTES;
            }
        }
        return page;
    }
}

package io.nvmeof.core.admin;

import static io.nvmeof.nvme.IdentifyNamespace.*;

import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.NamespaceDefinition;
import io.nvmeof.nvme.Struct;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.StoreTraits;
import java.util.UUID;

/** What a namespace says of itself. */
final class NamespaceIdentity {
    private static final UUID NONE = new UUID(0, 0);
    private static final int DESCRIPTOR_HEADER_BYTES = 4;
    private static final int UUID_BYTES = 16;

    private NamespaceIdentity() {}

    static void describe(Namespaces.Member member, boolean accessible, Struct out) {
        Namespace namespace = member.namespace();
        NamespaceDefinition definition = namespace.definition();
        long blocks = namespace.blocks();
        out.u64(NSZE, blocks)
                .u64(NCAP, blocks)
                .u64(NUSE, accessible ? blocks : 0)
                .u64(NVMCAP, accessible ? blocks << namespace.blockShift() : 0)
                .u32(ANAGRPID, member.anaGroup())
                .u8(RESCAP, reservationCapabilities(definition))
                .u8(NMIC, NMIC_SHARED)
                .u8(NSATTR, attributes(namespace))
                .uuid(NGUID, definition.nguid())
                .identifier64(EUI64, definition.eui64())
                .u8(LBAF0_LBADS, namespace.blockShift());
        BlockStore store = namespace.store();
        if (store != null) {
            describeStore(store.traits(), definition.blockBytes(), out);
        }
    }

    /** Ready also while its backend is away: Linux would pass it over, where it should make the disk and retry. */
    static void describeForAnyCommandSet(Namespaces.Member member, Struct out) {
        NamespaceDefinition definition = member.namespace().definition();
        out.u8(INDEPENDENT_NMIC, NMIC_SHARED)
                .u8(INDEPENDENT_RESCAP, reservationCapabilities(definition))
                .u32(INDEPENDENT_ANAGRPID, member.anaGroup())
                .u8(INDEPENDENT_NSATTR, attributes(member.namespace()))
                .u8(INDEPENDENT_NSTAT, NSTAT_READY);
    }

    private static int reservationCapabilities(NamespaceDefinition definition) {
        return definition.shared() ? 0 : RESCAP_ALL;
    }

    private static int attributes(Namespace namespace) {
        return namespace.isWriteProtected() ? NSATTR_WRITE_PROTECTED : 0;
    }

    private static void describeStore(StoreTraits traits, int blockBytes, Struct out) {
        int physical = zeroBasedBlocks(traits.physicalBlockBytes(), blockBytes);
        int write = zeroBasedBlocks(traits.minimumIoBytes(), blockBytes);
        int discard = zeroBasedBlocks(traits.discardGranularityBytes(), blockBytes);
        // Linux takes the smaller of NAWUPF and NPWG as the physical block size. NACWU stays at one block.
        out.u8(NSFEAT, NSFEAT_ATOMIC_SIZES | NSFEAT_PREFERRED_SIZES)
                .u16(NAWUN, physical)
                .u16(NAWUPF, physical)
                .u16(NABSN, physical)
                .u16(NABSPF, physical)
                .u16(NPWG, write)
                .u16(NPWA, write)
                .u16(NPDG, discard)
                .u16(NPDA, discard)
                .u16(NOWS, zeroBasedBlocks(traits.optimalIoBytes(), blockBytes))
                .u8(DLFEAT, traits.discardZeroes() ? DLFEAT_READS_ZEROS | DLFEAT_WRITE_ZEROES_DEALLOCATES : 0);
    }

    private static int zeroBasedBlocks(int bytes, int blockBytes) {
        return Math.clamp(bytes / blockBytes - 1L, 0, 0xffff);
    }

    static void listIdentifiers(NamespaceDefinition definition, Struct out) {
        int offset = 0;
        if (!definition.uuid().equals(NONE)) {
            offset = startDescriptor(out, offset, DESCRIPTOR_UUID, UUID_BYTES);
            out.uuid(offset - UUID_BYTES, definition.uuid());
        }
        if (!definition.nguid().equals(NONE)) {
            offset = startDescriptor(out, offset, DESCRIPTOR_NGUID, UUID_BYTES);
            out.uuid(offset - UUID_BYTES, definition.nguid());
        }
        if (definition.eui64() != 0) {
            offset = startDescriptor(out, offset, DESCRIPTOR_EUI64, Long.BYTES);
            out.identifier64(offset - Long.BYTES, definition.eui64());
        }
        // Its one byte stays zero, which is the NVM command set.
        startDescriptor(out, offset, DESCRIPTOR_COMMAND_SET, 1);
    }

    /** Returns where the descriptor ends. */
    private static int startDescriptor(Struct out, int offset, int type, int bytes) {
        out.u8(offset, type).u8(offset + 1, bytes);
        return offset + DESCRIPTOR_HEADER_BYTES + bytes;
    }
}

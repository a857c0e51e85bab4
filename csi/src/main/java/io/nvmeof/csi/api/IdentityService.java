package io.nvmeof.csi.api;

import com.google.protobuf.BoolValue;
import io.grpc.stub.StreamObserver;
import io.nvmeof.csi.v1.IdentityGrpc;
import io.nvmeof.csi.v1.Nothing;
import io.nvmeof.csi.v1.PluginCapabilities;
import io.nvmeof.csi.v1.PluginInfo;
import io.nvmeof.csi.v1.Readiness;
import io.quarkus.grpc.GrpcService;
import org.eclipse.microprofile.config.ConfigProvider;

/** Says which driver this is. */
@GrpcService
public class IdentityService extends IdentityGrpc.IdentityImplBase {
    public static final String NAME = "csi.nvmeof.io";
    private static final int CONTROLLER_SERVICE = 1;
    private static final int ACCESSIBILITY_CONSTRAINTS = 2;
    private static final int ONLINE_EXPANSION = 1;

    @Override
    public void getPluginInfo(Nothing request, StreamObserver<PluginInfo> caller) {
        Calls.reply(
                caller,
                () -> PluginInfo.newBuilder()
                        .setName(NAME)
                        .setVendorVersion(
                                ConfigProvider.getConfig().getValue("quarkus.application.version", String.class))
                        .build());
    }

    @Override
    public void getPluginCapabilities(Nothing request, StreamObserver<PluginCapabilities> caller) {
        PluginCapabilities.Builder all = PluginCapabilities.newBuilder();
        all.addCapabilitiesBuilder().getServiceBuilder().setType(CONTROLLER_SERVICE);
        all.addCapabilitiesBuilder().getServiceBuilder().setType(ACCESSIBILITY_CONSTRAINTS);
        all.addCapabilitiesBuilder().getVolumeExpansionBuilder().setType(ONLINE_EXPANSION);
        Calls.reply(caller, all::build);
    }

    /** A target that is away is no reason to restart the driver. */
    @Override
    public void probe(Nothing request, StreamObserver<Readiness> caller) {
        Calls.reply(
                caller,
                () -> Readiness.newBuilder().setReady(BoolValue.of(true)).build());
    }
}

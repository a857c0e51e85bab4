package io.nvmeof.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.api.gate.Problem;
import io.nvmeof.audit.AuditEntry;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.spec.BackendSpec;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.HostProfileSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.LimitsSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.PoolSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.spec.SnapshotGroupSpec;
import io.nvmeof.config.spec.SnapshotSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.config.spec.TokenSpec;
import io.nvmeof.config.spec.VolumeSpec;
import io.nvmeof.control.ConnectionView;
import io.nvmeof.control.Statuses;
import io.nvmeof.core.ControllerStatus;
import io.nvmeof.core.counters.Traffic;
import io.nvmeof.drive.StorageSurvey;
import io.nvmeof.pool.PoolSurvey;
import io.nvmeof.transport.DeviceStatus;
import jakarta.ws.rs.HttpMethod;
import java.io.File;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the description against the routes and the records. {@link RoutesIT} holds it against real replies. */
class OpenApiTest {
    private static final String SOURCES = "src/main/java/io/nvmeof/api";
    private static final JsonNode DESCRIPTION = OpenApi.DOCUMENT;

    @Test
    void everyRouteIsDescribedAndNoOther() throws Exception {
        // These stream, and so are no resources. VolumeDataIT has them.
        List<String> routes = new ArrayList<>(List.of(
                "GET /api/v1/volumes/{name}/data",
                "PUT /api/v1/volumes/{name}/data",
                "DELETE /api/v1/volumes/{name}/data",
                "GET /api/v1/volumes/{name}/snapshots/{snapshot}/data"));
        for (String file : new File(SOURCES).list((_, name) -> name.endsWith("Resource.java"))) {
            Class<?> resource = Class.forName("io.nvmeof.api." + file.replace(".java", ""));
            jakarta.ws.rs.Path base = resource.getAnnotation(jakarta.ws.rs.Path.class);
            if (base != null) {
                addRoutes(resource, base.value(), routes);
            }
        }
        assertThat(OpenApi.operations())
                .extracting(operation -> operation.verb() + " " + operation.path())
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(routes);
    }

    private static void addRoutes(Class<?> resource, String base, List<String> routes) {
        for (Method method : resource.getDeclaredMethods()) {
            jakarta.ws.rs.Path own = method.getAnnotation(jakarta.ws.rs.Path.class);
            String path = base + (own == null ? "" : "/" + own.value());
            Stream.of(method.getAnnotations())
                    .flatMap(annotation ->
                            Stream.ofNullable(annotation.annotationType().getAnnotation(HttpMethod.class)))
                    .forEach(verb -> routes.add(verb.value() + " " + path));
            if (own != null && method.getReturnType().getSimpleName().endsWith("Resource")) {
                addRoutes(method.getReturnType(), path, routes);
            }
        }
    }

    static Stream<Arguments> records() {
        return Stream.of(
                Arguments.of("Listener", ListenerSpec.class),
                Arguments.of("ListenerStatus", Statuses.OfListener.class),
                Arguments.of("Referral", ReferralSpec.class),
                Arguments.of("ReferralStatus", Statuses.OfReferral.class),
                Arguments.of("Pool", PoolSpec.class),
                Arguments.of("Ceph", PoolSpec.Ceph.class),
                Arguments.of("PoolStatus", PoolSurvey.OfPool.class),
                Arguments.of("Volume", VolumeSpec.class),
                Arguments.of("Snapshot", SnapshotSpec.class),
                Arguments.of("SnapshotGroup", SnapshotGroupSpec.class),
                Arguments.of("ImageStatus", PoolSurvey.OfImage.class),
                Arguments.of("Subsystem", SubsystemSpec.class),
                Arguments.of("SubsystemStatus", Statuses.OfSubsystem.class),
                Arguments.of("Namespace", NamespaceSpec.class),
                Arguments.of("NamespaceStatus", Statuses.OfNamespace.class),
                Arguments.of("Reservations", Statuses.OfReservations.class),
                Arguments.of("Backend", BackendSpec.class),
                Arguments.of("Host", HostSpec.class),
                Arguments.of("HostStatus", Statuses.OfHost.class),
                Arguments.of("HostProfile", HostProfileSpec.class),
                Arguments.of("Limits", LimitsSpec.class),
                Arguments.of("Token", TokenSpec.class),
                Arguments.of("TokenStatus", Statuses.OfToken.class),
                Arguments.of("Drain", DrainResource.Drain.class),
                Arguments.of("AuditEntry", AuditEntry.class),
                Arguments.of("Machine", StatusResource.Machine.class),
                Arguments.of("Config", ConfigSpec.class),
                Arguments.of("Result", ConfigResource.Result.class),
                Arguments.of("Change", Changes.Change.class),
                Arguments.of("Connection", ConnectionView.class),
                Arguments.of("Queue", ControllerStatus.QueueStatus.class),
                Arguments.of("Traffic", Traffic.class),
                Arguments.of("Device", Statuses.OfDevice.class),
                Arguments.of("Port", DeviceStatus.Port.class),
                Arguments.of("StorageRoot", StorageSurvey.Root.class),
                Arguments.of("Event", EventView.class),
                Arguments.of("Version", StatusResource.Version.class),
                Arguments.of("Problem", Problem.class));
    }

    @ParameterizedTest
    @MethodSource("records")
    void aSchemaDescribesEachFieldOfItsRecord(String name, Class<?> type) {
        JsonNode schema = DESCRIPTION.at("/components/schemas/" + name);
        assertThat(schema.get("properties")
                        .propertyStream()
                        .filter(property -> !property.getValue().has("readOnly"))
                        .filter(property -> OpenApi.resolve(property.getValue()).has("description"))
                        .map(Map.Entry::getKey))
                .containsExactlyInAnyOrderElementsOf(Stream.of(type.getRecordComponents())
                        .map(RecordComponent::getName)
                        .toList());
        schema.path("examples").forEach(example -> OpenApi.assertConforms(example, schema));
    }

    @Test
    void everyReferenceLeadsSomewhere() {
        assertThat(DESCRIPTION.findParents("$ref"))
                .isNotEmpty()
                .noneMatch(reference -> OpenApi.resolve(reference).isMissingNode());
    }
}

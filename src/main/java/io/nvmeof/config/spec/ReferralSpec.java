package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A referral as an operator writes it. */
@JsonIgnoreProperties("status")
public record ReferralSpec(
        @Nullable String name,
        @Nullable String transport,
        @Nullable String address,
        @Nullable Integer port,
        @Nullable Integer portId,
        @Nullable List<String> listeners) {}

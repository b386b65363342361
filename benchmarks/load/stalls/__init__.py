"""Scenarios of `benchmarks.load.run` in which one tenant, or a store, stalls. Each returns its faults."""

from benchmarks.load.stalls import clients, inputs, jobs, stores

STALLS = {
    "reflection": jobs.reflection,
    "hung-model": jobs.hung_model,
    "dripping-model": jobs.dripping_model,
    "stalled-clients": clients.stalled_clients,
    "stopped-stores": stores.stopped_stores,
    "full-disk": stores.full_disk,
    "costly-inputs": inputs.costly_inputs,
}

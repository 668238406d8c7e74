package dev.weft.plan.message;

/**
 * A message that one process sends another, answered by a reply of type {@code R} or by an error.
 */
public sealed interface Request<R extends Reply>
    permits AdmissionRequest,
        ChangeRequest,
        ClientRequest,
        EngineRequest,
        IngestRequest,
        KeyRequest,
        MasterRequest,
        MoveRequest,
        StoreRequest,
        PingRequest,
        QueryRequest,
        StorageRequest,
        TrafficRequest,
        WatchRequest {}

package dev.weft.plan.message;

/** Asks any process whether it takes work. One that is stopping answers with an error. */
public record PingRequest() implements Request<Reply.Done> {}

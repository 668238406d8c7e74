package dev.weft.plan.message;

/** Asks any process what it has received from others since it started. */
public record TrafficRequest() implements Request<TrafficReply> {}

package dev.dibs.api.json;

/** The request of a function that takes nothing. */
public record NoFields() {}

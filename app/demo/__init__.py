"""A small real palace to try the gateway on."""

"""The hook's own process. See `client`."""

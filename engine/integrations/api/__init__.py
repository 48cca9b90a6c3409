"""The HTTP API. Only `token` can be imported without the extra `api`."""

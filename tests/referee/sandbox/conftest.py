from sandboxed import sandbox, targets  # noqa: F401

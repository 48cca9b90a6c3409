from tests.support.maps import blank, mapped  # noqa: F401

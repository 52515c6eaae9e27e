"""Questions for a person, and what the answers teach."""

__all__: list[str] = []

"""nbval's settings, for the notebooks in solutions/ and book/labs/."""


def pytest_collectstart(collector):
    """A plot comes in these two forms. It is not stored, since float32 training differs between processors."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("image/svg+xml", "text/markdown")

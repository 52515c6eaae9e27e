"""Progress bars that leave nothing behind in the process."""

from typing import Any

from tqdm.auto import tqdm


class ProgressBar(tqdm):
    """Even a hidden bar of tqdm's own starts a thread that lasts as long as the process."""

    monitor_interval = 0

    def __init__(self, *arguments: Any, **options: Any) -> None:
        # Without the monitoring thread, a bar that skips updates would stall when they slow down.
        super().__init__(*arguments, miniters=1, **options)

"""The folder in which a comparison is kept, and from which it resumes."""

import hashlib
import json
from pathlib import Path
from typing import Any

from .._core.notices import warn
from .._io.writing import write_text
from .._stored.comparisons import folder_settings
from ._settings import deciding_versions, not_done, run_keys, versions_of

FORMAT_VERSION = 2
# These change what is shown, not what is computed.
_NOT_COMPARED = ("format_version", "versions", "measures")
# A later call may add entries to these.
_GROWING = ("datasets", "methods")


class Folder:
    """Holds ``settings.json``, and a file in ``runs`` for each finished run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._settings_file = path / "settings.json"

    def settings(self) -> dict[str, Any]:
        file = self._settings_file
        if not file.is_file():
            raise FileNotFoundError(f"{self.path} holds no comparison: it has no settings.json.")
        settings = _read(file)
        if settings is None or not isinstance(settings.get("format_version"), int):
            raise ValueError(f"{file} is damaged, or is not a comparison's. Use another folder.")
        if settings["format_version"] > FORMAT_VERSION:
            raise ValueError(
                f"{self.path} has format version {settings['format_version']}, and this release "
                f"reads up to {FORMAT_VERSION}. Upgrade skml_weaklabel."
            )
        return folder_settings(settings)

    def methods(self) -> dict[str, Any]:
        """Return what is stored about each method, if the folder holds a comparison."""
        return self.settings()["methods"] if self._settings_file.exists() else {}

    def claim(self, settings: dict[str, Any]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """Start, resume or add to a comparison; return its settings and the runs that stand."""
        finished: list[dict[str, Any]] = []
        if self._settings_file.exists():
            stored = self.settings()
            self._refuse_other(stored, settings)
            wanted, present = run_keys(settings), deciding_versions(settings["versions"])
            grown = {name: stored[name] | settings[name] for name in _GROWING}
            settings = {**settings, **grown, "versions": stored["versions"]}
            runs = self.runs(settings)
            finished = [run for run in runs if _is_finished(run) or run["key"] not in wanted]
            self._check_versions(settings, finished, not_done(wanted, finished), present)
        # Hidden files include what a kill leaves of a half-written one.
        elif self.path.exists() and any(not f.name.startswith(".") for f in self.path.iterdir()):
            raise FileExistsError(
                f"{self.path} holds other files. Give the comparison an empty or new folder."
            )
        self.path.mkdir(parents=True, exist_ok=True)
        write_text(self._settings_file, json.dumps(settings, indent=2) + "\n")
        (self.path / "runs").mkdir(exist_ok=True)
        return settings, finished

    def runs(self, settings: dict[str, Any]) -> list[dict[str, Any]]:
        """Return the stored runs, without any that is absent or damaged."""
        found = ((key, _read(self._file(key))) for key in run_keys(settings))
        return [run for key, run in found if run is not None and run.get("key") == key]

    def store(self, run: dict[str, Any]) -> None:
        write_text(self._file(run["key"]), json.dumps(run))

    def _file(self, key: dict[str, Any]) -> Path:
        # Hashed, since a name may hold anything.
        name = hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:20]
        return self.path / "runs" / f"{name}.json"

    def _refuse_other(self, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
        changed = [
            _as_stored(name, stored.get(name))
            for name, value in wanted.items()
            if name not in _GROWING + _NOT_COMPARED and stored.get(name) != value
        ]
        # Other settings change what is stored about a data set too, and would make it seem other.
        for name in () if changed else _GROWING:
            clashes = [
                f"the splits of {entry}" if kept.get("splits") != new.get("splits") else entry
                for entry, new in wanted[name].items()
                if (kept := stored[name].get(entry, new)) != new
            ]
            changed += [f"{name} ({', '.join(clashes)})"] if clashes else []
        if changed:
            raise ValueError(
                f"{self.path} was made with other settings or data (these differ: "
                f"{'; '.join(changed)}). Repeat those in its settings.json, or use another folder."
            )

    def _check_versions(
        self,
        settings: dict[str, Any],
        finished: list[dict[str, Any]],
        new: list[dict[str, Any]],
        present: str,
    ) -> None:
        """Let other versions add a method or a data set, but never mix them in one mean."""
        wanted = {(key["dataset"], key["method"]) for key in new}
        others = [run for run in finished if versions_of(run, settings) != present]
        for run in others:
            dataset, method = run["key"]["dataset"], run["key"]["method"]
            if (dataset, method) in wanted:
                raise ValueError(
                    f"In {self.path}, {method} on {dataset} was begun with "
                    f"{versions_of(run, settings)}, and this is {present}. Finish it with those "
                    "versions, or use another folder; Comparison.load reads what it holds."
                )
        if new and others:
            warn(
                f"{self.path} holds runs of {versions_of(others[0], settings)}, and the new ones "
                f"use {present}. The splits are the same, but a method may have changed in "
                "between. To compare under one version, use a new folder."
            )


def _as_stored(name: str, value: Any) -> str:
    """Name a setting with the value that the folder has, or its entries' names."""
    is_by_name = name in ("classifiers", "own_measures")
    return f"{name}, which was {json.dumps(list(value) if is_by_name else value)}"


def _is_finished(run: dict[str, Any]) -> bool:
    """A run that failed is tried again, since the cause may have passed."""
    return not any(outcome["error"] for outcome in run["outcomes"].values())


def _read(file: Path) -> dict[str, Any] | None:
    try:
        content = json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return content if isinstance(content, dict) else None

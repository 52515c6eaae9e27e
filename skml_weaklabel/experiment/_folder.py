"""The folder in which a comparison is kept, and from which it resumes."""

import hashlib
import json
from itertools import count
from operator import ne
from pathlib import Path
from typing import Any

from .._core.notices import warn
from .._io.writing import write_text
from .._stored.comparisons import folder_settings
from ._settings import deciding_versions, not_done, run_keys, versions_of

FORMAT_VERSION = 3
# These change what is shown, not what is computed.
_NOT_COMPARED = ("format_version", "versions", "measures", "same_code")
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
            settings = _with_codes_as_stored(settings, stored["same_code"])
            self._refuse_other(stored, settings)
            self._refuse_other_shared_code(stored["methods"], settings["methods"])
            self._set_aside(stored, settings["methods"])
            wanted, present = run_keys(settings), deciding_versions(settings["versions"])
            grown = {name: stored[name] | settings[name] for name in _GROWING}
            settings = {**settings, **grown, "versions": stored["versions"]}
            runs = self.runs(settings)
            finished = [run for run in runs if _is_finished(run) or run["key"] not in wanted]
            if not_done(wanted, finished):
                self._warn_of_other_versions(settings, finished, present)
        # Hidden files include what a kill leaves of a half-written one.
        elif self.path.exists() and any(not f.name.startswith(".") for f in self.path.iterdir()):
            raise FileExistsError(
                f"{self.path} holds other files. Give the comparison an empty or new folder."
            )
        self._write_settings(settings)
        return settings, finished

    def runs(self, settings: dict[str, Any]) -> list[dict[str, Any]]:
        """Return the stored runs, without any that is absent, damaged or made by other code."""
        found = ((key, _read(self._file(key)) or {}) for key in run_keys(settings))
        return [
            run
            for key, run in found
            if run.get("key") == key and run.get("code") == _code_of(key["method"], settings)
        ]

    def store(self, run: dict[str, Any], settings: dict[str, Any]) -> None:
        code = _code_of(run["key"]["method"], settings)
        write_text(self._file(run["key"]), json.dumps(run | {"code": code}))

    def note_same_code(self, before: dict[str, str], after: dict[str, str]) -> None:
        """Take what the runs themselves changed, such as a counter or a cache, for no edit."""
        settings = self.settings()
        known = settings["same_code"]
        found = {
            after[part]: known.get(old, old) for part, old in before.items() if old != after[part]
        }
        if found:
            self._write_settings(settings | {"same_code": found | known})

    def _write_settings(self, settings: dict[str, Any]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        write_text(self._settings_file, json.dumps(settings, indent=2) + "\n")
        (self.path / "runs").mkdir(exist_ok=True)

    def _set_aside(self, stored: dict[str, Any], methods: dict[str, Any]) -> None:
        """Copy the runs whose code has changed to a comparison of their own, so none is lost."""
        changed = {
            name: kept
            for name, kept in stored["methods"].items()
            if name in methods and kept.get("code") != methods[name]["code"]
        }
        settings = stored | {"methods": changed}
        runs = self.runs(settings)
        if not runs:
            return
        paths = (self.path / "replaced" / str(number) for number in count(1))
        aside = Folder(next(path for path in paths if not path.exists()))
        aside._write_settings(settings)
        for run in runs:
            aside.store(run, settings)
        warn(
            f"{len(runs)} stored run(s) of {', '.join(changed)} are not reused, since the code "
            f"or its version has changed. They are kept in {aside.path}."
        )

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
            is_other = _is_other_method if name == "methods" else ne
            clashes = [
                f"the splits of {entry}" if kept.get("splits") != new.get("splits") else entry
                for entry, new in wanted[name].items()
                if is_other(kept := stored[name].get(entry, new), new)
            ]
            changed += [f"{name} ({', '.join(clashes)})"] if clashes else []
        if changed:
            raise ValueError(
                f"{self.path} was made with other settings or data (these differ: "
                f"{'; '.join(changed)}). Repeat those in its settings.json, or use another folder."
            )

    def _refuse_other_shared_code(self, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
        """Methods that this call leaves out cannot be run again, and would not be comparable."""
        present = next(iter(wanted.values()))
        left = [
            name
            for name, kept in stored.items()
            if name not in wanted
            and _have_same_versions(kept, present)
            and kept["code"]["shared"] != present["code"]["shared"]
        ]
        if left:
            raise ValueError(
                f"In {self.path}, {', '.join(left)} ran with other code for the classifiers, the "
                "measures, the hiding or this package. Name those methods too, so that they run "
                "again, or use another folder."
            )

    def _warn_of_other_versions(
        self, settings: dict[str, Any], finished: list[dict[str, Any]], present: str
    ) -> None:
        if others := sorted({versions_of(run, settings) for run in finished} - {present}):
            warn(
                f"{self.path} holds runs of {others[0]}, and the new ones use {present}. The "
                "splits are the same, but a method may have changed in between. To compare under "
                "one version, name all the methods, so that they run again."
            )


def _code_of(method: str, settings: dict[str, Any]) -> dict[str, str] | None:
    return settings["methods"][method].get("code")


def _have_same_versions(stored: dict[str, Any], wanted: dict[str, Any]) -> bool:
    return "code" in stored and stored["code"]["versions"] == wanted["code"]["versions"]


def _with_codes_as_stored(settings: dict[str, Any], same_code: dict[str, str]) -> dict[str, Any]:
    methods = {
        name: method | {"code": {k: same_code.get(v, v) for k, v in method["code"].items()}}
        for name, method in settings["methods"].items()
    }
    return settings | {"methods": methods, "same_code": same_code}


def _is_other_method(stored: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Under other versions its runs are done again anyway, and its parameters may be others."""
    return _have_same_versions(stored, wanted) and stored | {"code": wanted["code"]} != wanted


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

"""A model's files, from a local folder or the Hugging Face hub."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vicinal.errors import VicinalError
from vicinal.outputs import replacing
from vicinal.progress import notice


@dataclass(frozen=True)
class ModelFiles:
    """`revision` is a commit of the hub or, for a folder, a digest of its files."""

    name: str
    revision: str
    folder: Path | None = None

    @classmethod
    def find(cls, name: str, revision: str | None = None) -> "ModelFiles":
        if Path(name).is_dir():
            folder = Path(name).resolve()
            return cls(str(folder), _digest(folder), folder)
        if revision is None:  # a snapshot's folder is named for its commit
            config = cls(name, "main").path("config.json")
            revision = config.parent.name
        return cls(name, revision)

    def path(self, file: str) -> Path:
        found = self.optional(file)
        if found is None:
            raise VicinalError(f"The model {self.name} has no {file}.")
        return found

    def optional(self, file: str) -> Path | None:
        """The file, downloaded on first use. Once it is cached, the network is not touched."""
        if not self.has(file):
            return None
        if self.folder:
            return self.folder / file
        import huggingface_hub as hub

        with self._reaching_hub():
            cached = hub.try_to_load_from_cache(self.name, file, revision=self.revision)
            if isinstance(cached, str):
                return Path(cached)
            if file.endswith((".safetensors", ".bin")):
                url = hub.hf_hub_url(self.name, file, revision=self.revision)
                megabytes = (hub.get_hf_file_metadata(url).size or 0) / 1e6
                notice(f"Downloading {self.name} ({megabytes:,.0f} MB), this time only.")
            return Path(hub.hf_hub_download(self.name, file, revision=self.revision))

    def has(self, file: str) -> bool:
        """Whether the file exists, without downloading it."""
        if self.folder:
            return (self.folder / file).is_file()
        import huggingface_hub as hub

        with self._reaching_hub():
            cached = hub.try_to_load_from_cache(self.name, file, revision=self.revision)
            if cached is not None:
                return isinstance(cached, str)
            # The list of files is kept, so that asking for an absent one needs no network either.
            assets = hub.cached_assets_path("vicinal", self.name)
            listing = assets / f"{self.revision}.json"
            if not listing.exists():
                siblings = hub.model_info(self.name, revision=self.revision).siblings or []
                with replacing(listing) as path:
                    path.write_text(json.dumps([sibling.rfilename for sibling in siblings]))
            return file in json.loads(listing.read_text())

    def json(self, file: str, default: Any = None) -> Any:
        """The file's JSON. Without a `default`, the file must exist."""
        path = self.path(file) if default is None else self.optional(file)
        try:
            return default if path is None else json.loads(path.read_bytes())
        except ValueError as error:
            raise VicinalError(f"{file} of the model {self.name} is damaged: {error}") from None

    @contextmanager
    def _reaching_hub(self) -> Iterator[None]:
        from huggingface_hub import constants

        reporting, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
        try:
            yield
        except Exception as error:  # the hub's, its HTTP client's, or the disk's
            cause = str(error).strip().splitlines()[0] if str(error) else type(error).__name__
            raise VicinalError(
                f"Could not get the model {self.name}: {cause.rstrip('.')}. Check its name and "
                "the connection, or give a local folder as the model."
            ) from None
        finally:
            constants.HF_HUB_DISABLE_TELEMETRY = reporting


def _digest(folder: Path) -> str:
    total = hashlib.sha256()
    for path in sorted(folder.glob("*")) + sorted(folder.glob("*/*")):
        if path.suffix in (".json", ".safetensors", ".bin") and path.is_file():
            with path.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:40]
